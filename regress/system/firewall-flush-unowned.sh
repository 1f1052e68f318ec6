#!/bin/bash
# Before Linux 6.9, reloading the machine's firewall removes Picket's table.
# Picket puts it back, and does not report the run as healthy.
. regress/harness/system.sh

far_start
nft_fault old
guard --allow allowed.test:7000 -- dial-glibc allowed.test 7000 undisturbed
report '.result == "healthy"'

guard_start --allow allowed.test:7000
reaches tcp allowed.test 7000
table=$(tables)
nft flush ruleset
await grep -q 'changed from outside' "$STATE/guard.log"
await nft list table inet "$table" >/dev/null
blocked tcp $OTHER4 7000
await job say tcp allowed.test 7000
exits 125 guard_stop
report '.result == "critical" and .warnings.critical_codes == ["network_drift"]'
clean
