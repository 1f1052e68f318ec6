#!/bin/bash
# The job can ask for a new report, and harms nothing by asking without end.
. regress/lab/guest/lab.sh

BELL=/run/picket/lab/refresh

updated() {
	jq .updated "$WORK/$GUARD.json"
}

# Counts reports up to 20, which heartbeats alone would take 40 s to reach.
ask_for_reports() {
	echo >$GUEST$BELL
	updated >>seen
	[ "$(sort -u seen | wc -l)" -ge 20 ]
}

# The same, for the probe's looks at the machine.
ask_for_drift() {
	guest mount --mkdir -t tmpfs tmpfs /mnt/$SRANDOM
	echo >$GUEST$BELL
	jq '.findings | length' "$WORK/$GUARD.json" >>found
	[ "$(sort -u found | wc -l)" -ge 15 ]
}

far_start
boot
run_start --allow allowed.test:7000
await ask_for_reports

fails step ": <$BELL"
step "timeout 1 cat /dev/zero >$BELL" || expect 124 $?
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
reported ".result == \"healthy\" and row(\"$OTHER4\"; \"blocked\")"

await ask_for_drift
