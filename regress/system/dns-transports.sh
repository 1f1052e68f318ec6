#!/bin/bash
# Names are allowed and refused alike over UDP and TCP, for both families.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
for transport in +notcp +tcp; do
	expect $ALLOWED4 "$(job lookup $transport allowed.test A)"
	expect $ALLOWED6 "$(job lookup $transport allowed.test AAAA)"
	for type in A AAAA TXT MX SRV HTTPS ANY; do
		expect REFUSED "$(job rcode $transport other.test $type)"
	done
done
far_never other.test
