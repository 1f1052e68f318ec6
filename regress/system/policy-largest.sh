#!/bin/bash
# A policy with the maximum number of rules is enforced in full.
. regress/harness/system.sh

far_start
zone <<<"n*.many.test 60 A $ALLOWED4"
{
	printf 'n%d.many.test:7000\n' {1..2048}
	printf '198.18.%s:7001\n' {0..15}.{1..255..2}
} >list
guard_start --allowlist list
reaches tcp n2048.many.test 7000
reaches tcp 198.18.15.255 7001
blocked tcp 198.18.15.254 7001
expect REFUSED "$(job rcode n2049.many.test)"
guard_stop
clean
