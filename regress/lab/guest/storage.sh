# shellcheck shell=bash
# These helpers look up storage accounts from different processes. Source this
# before lab.sh, which changes directory.

# resolving NUMBER prints Python that fails unless the account resolves.
resolving() {
	echo "import socket; socket.getaddrinfo('$(account "$1")', 443)"
}

worker_resolves() {
	worker "$(resolving "$1")" 2>/dev/null
}

# resolves NUMBER COMMAND... has the command run an interpreter's arguments.
resolves() {
	local error

	error=$("${@:2}" -c "$(resolving "$1")" 2>&1) && return
	matches gaierror "$error"
	return 1
}

# Starts a false Listener and Worker inside the job, from the real executables.
impostor() {
	local bin=/home/runner/actions-runner/cached/bin

	job $bin/Runner.Listener -c 'import subprocess, sys
sys.exit(subprocess.call(sys.argv[1:]))' $bin/Runner.Worker "$@"
}

# eventually FILTER waits until jq finds the filter true of the report.
eventually() {
	await jq -e "$1" "$WORK/$GUARD.json" >/dev/null
}
