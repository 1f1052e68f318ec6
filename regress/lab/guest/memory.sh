# shellcheck shell=bash
# These helpers try the routes to a runner's memory. Source this after lab.sh.

install -m 644 "$LAB/routes.py" "$DISK/usr/lib/lab"

# routes NAME [TMPDIR] prints what a step can open of the newest such process.
routes() {
	job python3 /usr/lib/lab/routes.py "$(guest pgrep -nx "$1")" "${2:-/tmp}"
}

is_open() {
	expect 'connect open_pipe replace_pipe list_descriptors' "$(routes "$@")"
}

is_closed() {
	expect '' "$(routes "$@")"
}

# has_endpoints NAME [TMPDIR] succeeds once its runtime has made all three.
has_endpoints() {
	local pid

	pid=$(guest pgrep -nx "$1") &&
	    [ "$(find "$GUEST${2:-/tmp}/" -name "*-$pid-*-*" | wc -l)" = 3 ]
}
