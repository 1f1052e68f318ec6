#!/bin/bash
# An alias may be asked for directly, and has the first name's ports.
. regress/harness/system.sh

far_start
zone <<EOF
www.wild.test 60 CNAME edge.cdn.test
edge.cdn.test 60 CNAME pop.cdn.test
pop.cdn.test 60 A $OTHER4
pop.cdn.test 60 AAAA $OTHER6
EOF
guard_start --allow '*.wild.test:7000'
expect REFUSED "$(job rcode pop.cdn.test)"
matches $OTHER4 "$(job lookup www.wild.test)"
matches $OTHER4 "$(job lookup edge.cdn.test)"
expect $OTHER6 "$(job lookup pop.cdn.test AAAA)"
reaches tcp pop.cdn.test 7000
reaches tcp $OTHER6 7000
blocked tcp $OTHER4 7001
expect REFUSED "$(job rcode sibling.cdn.test)"
