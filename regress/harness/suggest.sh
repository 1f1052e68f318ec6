# shellcheck shell=bash
# These helpers test the allowlist that an audit suggests. They need guard.sh.

# entries [REPORT...] prints the suggestion's entries on one line, and leaves
# the whole of it in the file "list".
# shellcheck disable=SC2120 # tests pass the arguments
entries() {
	picket report --format allowlist "${@:-$WORK/$GUARD.json}" >list
	sed '/^#/d' list | paste -sd ' '
}

# guard_script SCRIPT OPTION... guards a script that can use client.sh.
guard_script() {
	guard "${@:2}" -- bash -ec ". $HARNESS/client.sh; $1"
}

# suggests WANTED SCRIPT [OPTION...] audits the script, and sees it pass in
# block mode with the suggestion alone.
suggests() {
	guard_script "$2" --mode audit "${@:3}"
	expect "$1" "$(entries)"
	GUARD=blocking guard_script "$2" --allowlist list --fail-on-violation
}

# conforms report|event FILE... validates each JSON value in the files against
# the schema of the report, or of one event.
conforms() {
	/usr/bin/python3 -B "$HARNESS/conform.py" "$SOURCE/docs/schemas" "$@" ||
	    fail "not as the schema says: $*"
}
