#!/bin/bash
# A short answer does not cut short another name's grant of the same address.
. regress/harness/system.sh

far_start
zone <<EOF
long.wild.test 300 A $ALLOWED4
short.wild.test 1 A $ALLOWED4
short.wild.test 1 AAAA $ALLOWED6
long.wild.test 300 AAAA $ALLOWED6
EOF
guard_start --allow '*.wild.test:7000'
job ask long.wild.test A short.wild.test A \
    short.wild.test AAAA long.wild.test AAAA >/dev/null
between 270 330 "$(grant_left $ALLOWED4)"
between 270 330 "$(grant_left $ALLOWED6)"
