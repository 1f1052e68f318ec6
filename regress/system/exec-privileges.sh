#!/bin/bash
# The command has no capabilities, and a setuid program gives it none.
. regress/harness/system.sh

install -m 4755 /usr/bin/id /tmp/setuid-id
expect 0 "$(as_user /tmp/setuid-id -u)"
guard_start
expect $ACCOUNT_ID "$(job /tmp/setuid-id -u)"
expect 1 "$(proc_status "$(job_pid)" NoNewPrivs)"
for set in Inh Prm Eff Amb; do
	expect 0000000000000000 "$(proc_status "$(job_pid)" Cap$set)"
done
fails job nft flush ruleset
fails job umount /etc/resolv.conf
