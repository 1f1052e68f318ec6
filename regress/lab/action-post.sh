#!/bin/bash
# post reports the job up to its last attempt, and fails it without evidence. A
# job has only one post, so most of this test runs that stage from a step.
# deadline: 120
# shellcheck disable=SC2016
. regress/lab/action/lib.sh

EVIDENCE=$GUEST/run/picket/fence-7-1

github_start
boot
workflow_start <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      allowlist: allowed.test:7000
  - run: serve-steps
EOF
reaches tcp allowed.test 7000
stage post
record '.result == "healthy"'
matches 'allowed\.test' "$(step 'cat "$GITHUB_STEP_SUMMARY"' | tr -d \\\\)"

fails step "echo >/dev/udp/198.51.100.77/7"
stage post
record 'row("198.51.100.77"; "blocked")'

# Without a summary the rest is still written.
fails stage post GITHUB_STEP_SUMMARY=/no/such
logged 'Part of the report is missing'
record '.mode == "block"'

# A critical finding fails the job after the report.
guest umount $NODE
await not stage post
record '.warnings.critical_codes == ["lockdown_drift"]'
matches '^::error .*lockdown_drift' "$(tail -n 1 <<<"$LOG")"

guest systemctl kill --signal=KILL picket-action
await not guest systemctl --quiet is-active picket-action
fails stage post
logged 'evidence is stale, as the service has ended'

sed -i 's/"pid":/&1/' $EVIDENCE/ready.json
fails stage post
logged 'not from the service'

rm $EVIDENCE/report.json
fails stage post
logged 'evidence is missing'
blocked tcp $OTHER4 7000
