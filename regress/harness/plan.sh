# shellcheck shell=bash
# For tests of policy input. They need the isolated machine, but no network.
set -eu -o pipefail

. regress/harness/assert.sh
. regress/harness/isolate.sh

isolate "$@"

# planned FILTER OPTION... prints what jq makes of render-plan's data.
planned() {
	as_user picket render-plan "${@:2}" | jq -r ".data | $1"
}

# rules OPTION... prints DESTINATION/PROTOCOL/PORT for each, on one line.
rules() {
	planned '[.rules[] | "\(.destination)/\(.protocol)/\(.port)"] |
	    join(" ")' "$@"
}

# refusal STATUS OPTION... asserts that render-plan exits with that status, and
# prints its error message.
refusal() {
	local status=0

	as_user picket render-plan "${@:2}" >out 2>error || status=$?
	expect "$1" $status
	expect '' "$(cat out)"
	jq -r .error.message error
}

# Runs a command line with a terminal for its output.
on_terminal() {
	script -qec "$1" /dev/null | tr -d '\r'
}
