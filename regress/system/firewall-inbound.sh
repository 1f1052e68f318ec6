#!/bin/bash
# Other machines cannot reach the job's servers, but still reach servers outside
# the guard.
. regress/harness/system.sh

far_start
socat TCP6-LISTEN:7000,fork PIPE &
await listening tcp 7000
guard_start --allow $FAR4:7000
socat TCP6-LISTEN:7002,fork PIPE &
job bash -c 'socat TCP6-LISTEN:7001,fork SYSTEM:"echo secret" &'
job bash -c 'socat UDP6-RECVFROM:7001,fork SYSTEM:"read; echo secret" &'
await listening tcp 7002
await listening tcp 7001
await listening udp 7001

from_far() {
	far socat -t 1 - "$1,connect-timeout=1" <<<word || :
}
for address in $NEAR4 "[$NEAR6]"; do
	expect '' "$(from_far "TCP:$address:7001")"
	expect '' "$(from_far "UDP:$address:7001")"
	for port in 7000 7002; do
		expect word "$(far socat -t 20 - "TCP:$address:$port" <<<word)"
	done
done
expect secret "$(socat -u TCP:127.0.0.1:7001 -)"
