#!/bin/bash
# A repeated question is answered without the upstream, with the same address.
. regress/harness/system.sh

far_start
zone <<<"a.wild.test 60 A $ALLOWED4"
guard_start --allow '*.wild.test:7000'
expect $ALLOWED4 "$(job lookup a.wild.test)"
unzone a.wild.test
for name in a.wild.test A.WILD.test; do
	matches "^$name.*$ALLOWED4" "$(job ask $name)"
	expect $ALLOWED4 "$(job lookup +tcp $name)"
done
