#!/bin/bash
# A chain has at most eight links, and no cycle.
. regress/harness/system.sh

far_start
for n in {1..8}; do
	echo "c$n.cdn.test 60 CNAME c$((n + 1)).cdn.test"
done | zone
zone <<EOF
c9.cdn.test 60 A $ALLOWED4
eight.wild.test 60 CNAME c2.cdn.test
nine.wild.test 60 CNAME c1.cdn.test
self.wild.test 60 CNAME self.wild.test
loop.wild.test 60 CNAME back.cdn.test
back.cdn.test 60 CNAME loop.wild.test
EOF
guard_start --allow '*.wild.test:7000'
for name in nine self loop; do
	matches 'SERVFAIL.*ANSWER: 0, AUTHORITY: 0' \
	    "$(job ask $name.wild.test | paste -s)"
done
expect '' "$(grants)"
expect REFUSED "$(job rcode back.cdn.test)"
expect REFUSED "$(job rcode c1.cdn.test)"
matches $ALLOWED4 "$(job lookup eight.wild.test)"
reaches tcp $ALLOWED4 7000
