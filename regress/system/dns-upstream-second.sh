#!/bin/bash
# The machine's second resolver serves when its first is dead.
. regress/harness/system.sh

far_start
printf 'nameserver %s\n' $NSD4 $UPSTREAM6 >/etc/resolv.conf
guard_start --allow allowed.test:7000
reaches tcp allowed.test 7000
far_got "dns udp $UPSTREAM6 allowed.test"
