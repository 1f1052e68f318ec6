#!/bin/bash
# An empty policy lets nothing out.
. regress/harness/system.sh

far_start
guard_start
for address in $FAR4 $FAR6 $OTHER4 $OTHER6 $UPSTREAM4; do
	blocked tcp "$address" 7000
	blocked udp "$address" 7000
done
expect REFUSED "$(job rcode allowed.test)"
expect '' "$(far_log)"
say tcp $OTHER4 7000
