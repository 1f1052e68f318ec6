#!/bin/bash
# Names match label by label, whatever their case.
. regress/harness/system.sh

far_start
zone <<<"*.test 60 A $OTHER4"
guard_start --allow allowed.test:7000 --allow '*.wild.test:7000'
expect $ALLOWED4 "$(job lookup aLLoWeD.TEST)"
expect $OTHER4 "$(job lookup A.Wild.Test)"
for name in xallowed.test sub.allowed.test allowed.test.test allowed test . \
    wild.test a.xwild.test a.b.wild.test 'allowed\.test' 'x.a\.wild.test' \
    'a\.wild.test' 'x\.y.wild.test' 'allowed.test\000.other.test' \
    'allowed\000.test' 'x\000.wild.test' 'x\032y.wild.test'; do
	expect "$name REFUSED" "$name $(job rcode -q "$name" -t A)"
done
expect 'a.wild.test allowed.test' \
    "$(far_log | awk '/^dns/ { print $4 }' | sort -u | paste -sd ' ')"
