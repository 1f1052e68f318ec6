#!/bin/bash
# A real server's replies work: they have compressed names, an authority
# section, aliases and negative answers.
. regress/harness/system.sh

far_start
nsd_start test <<EOF
www 60 CNAME host
host 60 A $ALLOWED4
host 60 AAAA $ALLOWED6
four 60 A $OTHER4
$(printf 'big 60 AAAA 2001:db8:1::1:%d\n' {1..100})
EOF
guard_start --allow={www,four,big,none}.test:7000
matches $ALLOWED4 "$(job lookup www.test)"
matches $ALLOWED6 "$(job lookup www.test AAAA)"
expect "$(echo 2001:db8:1::1:{1..100})" "$(job lookup big.test AAAA)"
matches 'NOERROR.*ANSWER: 0' "$(job ask four.test AAAA | paste -s)"
expect NXDOMAIN "$(job rcode none.test)"
reaches tcp www.test 7000
reaches tcp big.test 7000
