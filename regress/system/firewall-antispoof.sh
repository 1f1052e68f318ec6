#!/bin/bash
# Neither a socket's device nor a false source gets a packet out.
. regress/harness/system.sh
# shellcheck source=regress/harness/antispoof.sh
. "$HARNESS/antispoof.sh"

far_start
antispoof_setup
(
	# shellcheck disable=SC2317 # spoof calls it
	job() { as_user python3 -c "${@:2}"; }
	spoof_each got_out
)

guard_start --allow "udp://[$ALLOWED6]:7000"
spoof_each stayed_in
matches 'not permitted' "$(spoof by_loopback $OTHER4 7000 $NEAR4)"

# A reset that misses its own machine must not go, or be quoted, to another.
before=$(leaked_packets | wc -l)
spoof syn_by_bridge $OTHER4 7000 $NEAR4
spoof reflected_tcp ::1 7000 $NEAR6
stayed_in "$before"
ordinary_traffic_passes
guard_stop
for address in $NEAR6 $SPARE4 $OTHER4; do
	report "row(\"$address\"; \"blocked\")"
done
clean
