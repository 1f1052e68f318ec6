#!/bin/bash
# The job reaches servers on this machine's loopback, its own included.
. regress/harness/system.sh

socat TCP6-LISTEN:7000,fork PIPE &
guard_start
job bash -c 'socat TCP6-LISTEN:7001,fork PIPE &'
job bash -c 'socat UDP6-RECVFROM:7001,fork PIPE &'
await listening tcp 7000
await listening tcp 7001
await listening udp 7001
for address in 127.0.0.1 ::1 $NEAR4 $NEAR6; do
	job say tcp "$address" 7000
	job say tcp "$address" 7001
	job say udp "$address" 7001
	say tcp "$address" 7001
done
