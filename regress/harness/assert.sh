# shellcheck shell=bash
# Assertions for any test script. Patterns are extended regular expressions.
#
# Bash discards the status of a command substitution among a command's
# arguments, so expect '' "$(false)" would pass. The DEBUG trap at the end of
# this file makes such a failure end the test, if the command is a shell
# function. Write "$(exits 1 COMMAND)" where the failure is expected.

# An arithmetic expression for the line of the outermost function call. A script
# file has one more frame, numbered 0, than the script of "bash -c".
SCRIPT_LINE='BASH_LINENO[-1] ? BASH_LINENO[-1] : BASH_LINENO[-2]'

# fail MESSAGE prints the message with the line of the test script that led
# here, and ends the test, even from a subshell.
fail() {
	echo "$0:${checked_line:-$((SCRIPT_LINE))}: $*" >&"${MESSAGES:-2}"
	[ "$BASHPID" -eq $$ ] || kill $$
	exit 1
}

# skip REASON ends the test as skipped.
skip() {
	echo "$*"
	exit 77
}

# expect WANTED GOT
expect() {
	[ $# -eq 2 ] || fail "expect takes 2 arguments, not $#: $*"
	[ "$1" = "$2" ] || fail "wanted '$1', got '$2'"
}

# has_match PATTERN TEXT [GREP-OPTION...] succeeds if a line matches. A
# malformed pattern ends the test.
has_match() {
	local status=0

	grep -qE "${@:3}" -- "$1" <<<"$2" || status=$?
	[ $status -le 1 ] || fail "grep cannot use the pattern '$1'"
	return $status
}

# matches PATTERN TEXT
matches() {
	[ $# -eq 2 ] || fail "matches takes 2 arguments, not $#: $*"
	has_match "$1" "$2" || fail "no '$1' in: $2"
}

# lacks PATTERN TEXT
lacks() {
	[ $# -eq 2 ] || fail "lacks takes 2 arguments, not $#: $*"
	! has_match "$1" "$2" || fail "'$1' in: $2"
}

# between LOW HIGH GOT takes integers, and includes both ends.
between() {
	{ [ "$3" -ge "$1" ] && [ "$3" -le "$2" ]; } || fail "'$3' is not in $1-$2"
}

# exits STATUS COMMAND...
exits() {
	local wanted=$1 got=0

	shift
	"$@" || got=$?
	[ "$got" -eq "$wanted" ] || fail "status $got, not $wanted: $*"
}

# not COMMAND... inverts the status, for use with await. A status from 124 to
# 127 ends the test: the command timed out or could not be run.
not() {
	local got=0

	"$@" || got=$?
	case $got in
	12[4-7]) fail "status $got: $*" ;;
	esac
	[ $got -ne 0 ]
}

# fails COMMAND... asserts that the command runs and fails.
fails() {
	not "$@" || fail "status 0: $*"
}

# await COMMAND... repeats it until it succeeds, for PATIENCE seconds at most.
await() {
	local end=$((SECONDS + ${PATIENCE:-20})) pause=1

	until "$@"; do
		[ "$SECONDS" -lt "$end" ] || fail "gave up waiting for: $*"
		sleep "$((pause * 10))e-3"
		[ "$pause" -ge 10 ] || pause=$((pause + 1))
	done
}

linux_is_at_least() {
	printf '%s\n' "$1" "$(uname -r)" | sort -CV
}

# Bash calls this for a command that is not on PATH. Under "fails HELPER",
# errexit is off, and the helper would otherwise carry on without the command.
command_not_found_handle() {
	fail "no such command: $1"
}

# The DEBUG trap calls this before each command that contains a substitution,
# and before the command after it. If the former calls a function, calling_pid
# stays set while its arguments are expanded, and each substitution inherits it.
# A substitution is one subshell deeper, and bash turns errexit off in it.
before_command() {
	local name=$BASH_COMMAND pid=$calling_pid

	calling_pid=
	while [[ $name == *' '* && ${name%% *} == +([A-Za-z0-9_])=*([^\(]) ]]; do
		name=${name#* } # skips NAME=VALUE
	done
	name=${name%% *}
	# The trap runs once more for the same command, on entry to the function.
	[ "$name" != "${FUNCNAME[1]-}" ] || return 0
	if [[ -n $pid && $BASH_SUBSHELL -eq $((calling_depth + 1)) && $- != *e* ]]; then
		checked_pid=$pid checked_command=$calling_command
		checked_line=${checked_line:-$calling_line}
		set -e -o pipefail
		trap '[ $? -eq 0 ] || substitution_failed' EXIT
	fi
	if [[ $BASH_COMMAND == *\$\(* && $name != *=* ]] &&
	    declare -F -- "$name" >/dev/null; then
		calling_pid=$BASHPID calling_depth=$BASH_SUBSHELL
		calling_command=$BASH_COMMAND calling_line=$((SCRIPT_LINE))
		# Bash expands $(<FILE) without a subshell, so only errexit sees it fail.
		[[ $BASH_COMMAND != *\$\(\<* ]] || set -e
	fi
}

# The failure does not count if the caller was a background job that is dead.
substitution_failed() {
	! kill -0 "$checked_pid" 2>/dev/null ||
	    fail "a substitution failed in: $checked_command"
}

# The ERR trap names the command that ends the test. It also catches a failure
# in a substitution nested in a checked one, where errexit is off again. Without
# any ERR trap, bash would exec the command of "$(cat FILE)" and run no EXIT trap.
on_error() {
	if [ "$BASHPID" -eq $$ ]; then
		echo "${BASH_SOURCE[1]-$0}:${BASH_LINENO[0]}: failed: $BASH_COMMAND" >&2
	elif [[ -n $checked_pid && $- != *e* ]]; then
		substitution_failed
	fi
}

calling_pid='' checked_pid=''
set -o errtrace -o functrace
trap on_error ERR
trap 'exit 1' TERM # from fail; process 1 would ignore it without a trap
trap '[[ -z $calling_pid && $BASH_COMMAND != *\$\(* ]] || before_command' DEBUG
