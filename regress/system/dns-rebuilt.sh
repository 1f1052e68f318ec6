#!/bin/bash
# Queries are rebuilt, so the job's letter case, flags, options and ids never
# reach the upstream.
. regress/harness/system.sh

far_start
zone <<<"*.wild.test 60 A $ALLOWED4"
guard_start --allow '*.wild.test:7000'
for n in 1 2 3; do
	matches "^NaMe$n.WiLd.TeSt.*$ALLOWED4" "$(job ask +qid=4660 +cdflag \
	    +ednsopt=65001:5ec2e75ec2e7 +subnet=198.18.52.86/32 +bufsize=1357 \
	    NaMe$n.WiLd.TeSt)"
	far_got "dns udp $UPSTREAM4 name$n.wild.test A"
done
sent=$(far_log | awk '/^dns/ { print $6 }')
lacks '5ec2e75ec2e7|c6123456|0029054d' "$sent"
[ "$(grep -c ^1234 <<<"$sent")" -lt 3 ] || fail "the job's id went upstream"

job ask plain.wild.test >/dev/null
expect 1 "$(far_log | awk '/^dns/ { print substr($6, 5, 4) }' | sort -u | wc -l)"
