#!/bin/bash
# A rule for a network opens exactly its address range, and rules may overlap.
. regress/harness/system.sh

far_start
guard_start --allow 198.18.4.0/22:7000 --allow 198.18.5.0/24:7000 \
    --allow 198.18.5.5:7000 --allow 198.18.5.0/24:7001 \
    --allow 'cidr 2001:db8:1:8::/61 udp 7000'
for address in 198.18.{4.0,5.5,7.255}; do
	reaches tcp "$address" 7000
done
blocked tcp 198.18.3.255 7000
blocked tcp 198.18.8.0 7000
reaches tcp 198.18.5.9 7001
blocked tcp 198.18.6.9 7001
reaches udp 2001:db8:1:f::1 7000
blocked udp 2001:db8:1:7::1 7000
blocked udp 2001:db8:1:10::1 7000
blocked tcp 2001:db8:1:f::1 7000
