#!/bin/bash
# Names that share an alias keep their own ports.
. regress/harness/system.sh

far_start
zone <<EOF
www.one.test 60 CNAME other.test
www.two.test 60 CNAME other.test
EOF
guard_start --allow '*.one.test:7000' --allow '*.two.test:7001'
reaches tcp www.one.test 7000
blocked tcp $OTHER4 7001
sed -i "/^other/s/$OTHER4/198.18.0.1/" $STATE/zone
matches 198.18.0.1 "$(job lookup www.two.test)"
reaches tcp 198.18.0.1 7001
blocked tcp $OTHER4 7001
