# shellcheck shell=bash
# Asking for storage accounts, as one process or another. Source it before
# lab.sh, which leaves the checkout.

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

# Starts a Listener and a Worker of the job's own, from the true files.
impostor() {
	local bin=/home/runner/actions-runner/cached/bin

	job $bin/Runner.Listener -c 'import subprocess, sys
sys.exit(subprocess.call(sys.argv[1:]))' $bin/Runner.Worker "$@"
}

# eventually FILTER waits until the machine's report bears it out.
eventually() {
	await jq -e "$1" "$WORK/$GUARD.json" >/dev/null
}
