#!/bin/bash
# The job can request a new report, and endless requests do no harm.
. regress/lab/guest/lab.sh

REFRESH_FIFO=/run/picket/lab/refresh

updated() {
	jq .updated "$WORK/$GUARD.json"
}

# Counts reports up to 20, which heartbeats alone would take 40 s to reach.
ask_for_reports() {
	echo >$GUEST$REFRESH_FIFO
	updated >>seen
	[ "$(sort -u seen | wc -l)" -ge 20 ]
}

# Counts the scans that the probe makes of the machine, in the same manner.
ask_for_drift() {
	guest mount --mkdir -t tmpfs tmpfs /mnt/$SRANDOM
	echo >$GUEST$REFRESH_FIFO
	jq '.findings | length' "$WORK/$GUARD.json" >>found
	[ "$(sort -u found | wc -l)" -ge 15 ]
}

far_start
boot
run_start --allow allowed.test:7000
await ask_for_reports

fails step ": <$REFRESH_FIFO"
step "timeout 1 cat /dev/zero >$REFRESH_FIFO" || expect 124 $?
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
reported ".result == \"healthy\" and row(\"$OTHER4\"; \"blocked\")"

await ask_for_drift
