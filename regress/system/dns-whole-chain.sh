#!/bin/bash
# An upstream may give a whole chain, and refuse queries for its aliases.
. regress/harness/system.sh

far_start
zone <<EOF
www.test 60 CNAME edge.cdn.test
forged.test 60 CNAME edge.cdn.test
forged.test wrong-id
edge.cdn.test 60 CNAME pop.cdn.test
edge.cdn.test rcode REFUSED
pop.cdn.test 60 A $OTHER4
pop.cdn.test rcode NXDOMAIN
EOF
guard_start --allow 'www.test:7000 forged.test:7001'
far_got 'dns udp [^ ]+ forged.test A'
matches $OTHER4 "$(job lookup www.test)"
reaches tcp $OTHER4 7000
blocked tcp $OTHER4 7001
guard_stop
matches $OTHER4 "$(guard --mode audit -- dig +short www.test)"
