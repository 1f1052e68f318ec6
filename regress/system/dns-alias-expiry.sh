#!/bin/bash
# An alias is refused again once its chain's TTL has ended.
# deadline: 90
. regress/harness/system.sh

far_start
zone <<EOF
www.wild.test 8 CNAME pop.cdn.test
pop.cdn.test 8 A $OTHER4
EOF
guard_start --allow '*.wild.test:7000'
matches $OTHER4 "$(job lookup www.wild.test)"
expect NOERROR "$(job rcode pop.cdn.test)"
refused() {
	sleep 1
	[ "$(job rcode pop.cdn.test)" = REFUSED ]
}
PATIENCE=60 await refused
