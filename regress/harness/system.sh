# shellcheck shell=bash
# Every system test sources this first. See docs/testing.md.
set -eEu -o pipefail

. regress/harness/assert.sh
. regress/harness/isolate.sh
. regress/harness/network.sh
. regress/harness/client.sh
. regress/harness/guard.sh
. regress/harness/profile.sh
. regress/harness/suggest.sh

isolate "$@"
profile_swap $STAGE/libexec/picket

far_mark() {
	echo "$1" >"/dev/udp/$FAR4/9"
}

# Prints the log of the far host. It first sends a marker and waits for it, so
# that the log includes every packet sent so far.
far_log() {
	local mark=$SRANDOM

	far_mark "$mark"
	await grep -qx "sync $mark" "$STATE/far.log"
	sed '/^sync /d' "$STATE/far.log"
}

# far_got PATTERN waits for a line that starts with those words.
far_got() {
	await grep -qE "^($1)( |\$)" "$STATE/far.log"
}

# far_never PATTERN asserts that no line has those words anywhere.
far_never() {
	local log

	log=$(far_log)
	! has_match "(^| )($1)( |\$)" "$log" -i || fail "the far host got '$1'"
}

# queries NAME [TYPE] prints how often the scripted upstream was asked.
queries() {
	grep -cE "^dns [a-z]+ [^ ]+ $1 ${2:-[^ ]+} " "$STATE/far.log" ||
	    [ $? -eq 1 ]
}

# reaches tcp|udp HOST PORT asserts that bytes from the job get to that echo
# server and back.
reaches() {
	local text=text$SRANDOM

	job say "$@" "$text" || fail "cannot reach $*"
	far_got "$1 [^ ]+ $3 $text"
}

# blocked tcp|udp ADDRESS PORT asserts that the job gets an error rather than a
# timeout, and that the far host gets no packet.
blocked() {
	local before error

	before=$(far_log | sed -n "/^packet $*\$/p")
	! error=$(job say "$@" 2>&1) || fail "reached $*"
	matches 'refused|not permitted|denied|No route' "$error"
	expect "$before" "$(far_log | sed -n "/^packet $*\$/p")"
}

# Prints a prelude that gives another bash the assertions and the clients.
assertions() {
	echo 'set -e -o pipefail'
	cat "$HARNESS"/{assert,client}.sh
}

show_logs() {
	tail -vn 30 "$STATE"/*.log 2>/dev/null | cut -c -160 || :
}

trap 'case $? in 0 | 77) ;; *) show_logs ;; esac' EXIT

network_up
