#!/bin/bash
# The machine's second resolver serves when its first is dead, and is then
# asked first.
. regress/harness/system.sh

far_start
printf 'nameserver %s\n' $NSD4 $UPSTREAM6 >/etc/resolv.conf
zone <<<"a.wild.test 60 A $OTHER4"
guard_start --allow allowed.test:7000 --allow '*.wild.test:7000'
reaches tcp allowed.test 7000
far_got "dns udp $UPSTREAM6 allowed.test"
before=$(far_log | grep -c "^packet udp $NSD4 53")
reaches tcp a.wild.test 7000
expect "$before" "$(far_log | grep -c "^packet udp $NSD4 53")"
