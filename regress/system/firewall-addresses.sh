#!/bin/bash
# An address's rule opens that address, protocol and port.
. regress/harness/system.sh

far_start
guard_start --allow $ALLOWED4:7000 --allow "[$ALLOWED6]:7000" \
    --allow "ip $OTHER4 udp 7001" --allow "ip $OTHER6 udp 7001"
for address in $ALLOWED4 $ALLOWED6 ::ffff:$ALLOWED4; do
	reaches tcp "$address" 7000
	blocked tcp "$address" 7001
	blocked udp "$address" 7000
done
for address in $OTHER4 $OTHER6 ::ffff:$OTHER4; do
	reaches udp "$address" 7001
	blocked udp "$address" 7000
	blocked tcp "$address" 7001
done
expect REFUSED "$(job rcode allowed.test)"
