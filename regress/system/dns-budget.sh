#!/bin/bash
# All patterns together admit eight names, failed look-ups included.
. regress/harness/system.sh

far_start
zone <<<"*.one.test 60 A $ALLOWED4"
guard_start --allow '*.one.test:7000' --allow '*.two.test:7000' \
    --allow other.test:7000
for n in 1 2 3 4; do
	expect NOERROR "$(job rcode n$n.one.test)"
	expect NOERROR "$(job rcode N$n.one.test AAAA)"
	expect NXDOMAIN "$(job rcode n$n.two.test)"
done
expect REFUSED "$(job rcode n5.one.test)"
expect REFUSED "$(job rcode n5.two.test TXT)"
far_never 'n5.(one|two).test'
reaches tcp n1.one.test 7000
reaches tcp other.test 7000
guard_stop
report 'row("n5.one.test"; "blocked").reason == "wildcard_budget"'
