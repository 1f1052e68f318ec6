#!/bin/bash
# A name's rule opens its own protocol and port, in both families.
. regress/harness/system.sh

far_start
guard_start --allow tcp://allowed.test:7000 --allow udp://allowed.test:7001 \
    --allow 'hostname other.test udp 7000'
await granted $OTHER6
await granted $OTHER4
await granted $ALLOWED6
await granted $ALLOWED4
for address in $ALLOWED4 $ALLOWED6; do
	reaches tcp "$address" 7000
	reaches udp "$address" 7001
	blocked tcp "$address" 7001
	blocked udp "$address" 7000
done
for address in $OTHER4 $OTHER6; do
	reaches udp "$address" 7000
	blocked tcp "$address" 7000
done
