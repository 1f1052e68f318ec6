#!/bin/bash
# Audit mode passes other protocols and inbound connections, and can still fail
# the job.
. regress/harness/system.sh

far_start
echo "$ACCOUNT_ID $ACCOUNT_ID" >/proc/sys/net/ipv4/ping_group_range
guard_start --mode audit --fail-on-violation
job ping -c 1 $OTHER4
job bash -c 'socat TCP6-LISTEN:7001,fork PIPE &'
await listening tcp 7001
expect word "$(far socat -t 20 - TCP:$NEAR4:7001 <<<word)"
exits 123 guard_stop
report "row(\"$OTHER4\"; \"would_block\").activities[0].protocol == \"icmp\""
