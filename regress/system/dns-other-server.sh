#!/bin/bash
# A query that is sent to any other server is answered by Picket.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
for server in $UPSTREAM4 $UPSTREAM6 $THIRD4 $THIRD6; do
	for transport in +notcp +tcp; do
		expect REFUSED "$(job rcode "@$server" $transport other.test)"
		expect $ALLOWED4 "$(job lookup "@$server" $transport allowed.test)"
	done
done
far_never "other.test|$THIRD4|$THIRD6|$UPSTREAM6|tcp $UPSTREAM4"
