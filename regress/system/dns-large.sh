#!/bin/bash
# An answer too large for UDP is truncated and fetched over TCP, on both sides.
. regress/harness/system.sh

far_start
printf 'big.wild.test 60 A 198.18.0.%d\n' {0..255} | zone
printf 'mid.wild.test 60 A 198.18.1.%d\n' {1..50} | zone
guard_start --allow '*.wild.test:7000'

matches 'flags:[a-z ]* tc' "$(job ask +ignore big.wild.test)"
far_got "dns tcp $UPSTREAM4 big.wild.test A"
expect "$(echo 198.18.0.{0..255})" "$(job lookup big.wild.test)"
expect 256 "$(grants | grep -c '^198\.18\.0\.')"
reaches tcp 198.18.0.255 7000

# EDNS makes room for what plain UDP cannot carry.
matches 'flags:[a-z ]* tc' "$(job ask +ignore +noedns mid.wild.test)"
matches 'flags:[a-z ]* tc' "$(job ask +ignore +bufsize=600 mid.wild.test)"
expect "$(echo 198.18.1.{1..50})" \
    "$(job lookup +ignore +bufsize=1232 mid.wild.test)"
