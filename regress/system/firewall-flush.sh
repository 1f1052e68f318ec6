#!/bin/bash
# Reloading the machine's firewall leaves Picket's table in place.
. regress/harness/system.sh

linux_is_at_least 6.9 ||
    skip 'a table cannot be both owned and persistent before Linux 6.9'
far_start
guard_start --allow allowed.test:7000
nft flush ruleset
blocked tcp $OTHER4 7000
reaches tcp allowed.test 7000
