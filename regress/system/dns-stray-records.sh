#!/bin/bash
# A record that is not on the CNAME chain, or has the other address family,
# fails the whole answer.
. regress/harness/system.sh

far_start
zone <<EOF
owner.wild.test 60 A $ALLOWED4
owner.wild.test stray elsewhere.test 60 A $OTHER4
only.wild.test stray elsewhere.test 60 A $OTHER4
family.wild.test 60 A $ALLOWED4
family.wild.test stray family.wild.test 60 AAAA $OTHER6
beside.wild.test 60 CNAME allowed.test
beside.wild.test stray beside.wild.test 60 A $OTHER4
fork.wild.test 60 CNAME allowed.test
fork.wild.test stray fork.wild.test 60 CNAME other.test
detached.wild.test 60 A $ALLOWED4
detached.wild.test stray elsewhere.test 60 CNAME other.test
tcp.wild.test 60 A $ALLOWED4
tcp.wild.test stray elsewhere.test 60 A $OTHER4
tcp.wild.test truncate
EOF
guard_start --allow '*.wild.test:7000'
for name in owner only family beside fork detached tcp; do
	reply=$(job ask $name.wild.test)
	matches 'status: SERVFAIL' "$reply"
	matches 'ANSWER: 0, AUTHORITY: 0, ADDITIONAL: 0' "$reply"
	far_got "dns udp $UPSTREAM4 $name.wild.test A"
done
blocked tcp $ALLOWED4 7000
blocked tcp $OTHER4 7000
blocked tcp $OTHER6 7000
expect REFUSED "$(job rcode other.test)"
expect REFUSED "$(job rcode elsewhere.test)"
zone <<<"sound.wild.test 60 A $OTHER4"
reaches tcp sound.wild.test 7000
guard_stop
matches $ALLOWED4 "$(guard --mode audit -- dig +short owner.wild.test)"
