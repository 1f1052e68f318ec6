#!/bin/bash
# In audit mode, a fault of Picket's or of the machine is a warning. With
# fail_on_violation it fails the job, since no verdict can be given.
# deadline: 400
. regress/lab/action/start.sh

# passes PATTERN ends the job, which has only that warning to show for a fault.
passes() {
	workflow_end
	logged 'other: main'
	matches "##\[warning\].*$1" "$(paste -sd ' ' <<<"$LOG")"
	lacks '##\[error\]' "$LOG"
}

github_start
boot

started 'mode: audit' 'lab: {environment: self-hosted}, env: {INPUT_MODEL: a}'
untouched
passes 'no input "model".*does not audit this job.*ephemeral: true'

touch $GUEST/.dockerenv
started 'egress-policy: audit'
passes 'runs in a container'
started 'mode: audit, fail_on_violation: true'
untouched
fails workflow_end
logged_error 'runs in a container'
rm $GUEST/.dockerenv

mv $GUEST/etc/sudoers.d/runner{,.off}
started 'mode: audit'
passes 'needs sudo without a password'
mv $GUEST/etc/sudoers.d/runner{.off,}

# A variable switches the mode. An input changes after pre, a second Picket
# cannot start, and a step kills the first.
SWITCHED=$(cat <<'EOF'
steps:
  - id: late
    run: echo budget=$LATE >>"$GITHUB_OUTPUT"
    env:
      LATE: ${{ vars.LATE }}
  - uses: owner/picket@v1
    with:
      mode: ${{ vars.MODE }}
      sudo_policy: disable
      container_policy: disable
      allow_github_artifacts: true
      fail_on_violation: ${{ vars.STRICT }}
      wildcard_budget: ${{ steps.late.outputs.budget }}
  - uses: owner/picket@v1
    with:
      mode: audit
  - uses: owner/other@v1
  - run: serve-steps
EOF
)
workflow_start <<<"$SWITCHED"$'\nlab: {vars: {MODE: audit, LATE: 9}}'
step 'sudo -n true && docker info >/dev/null'
reaches tcp $OTHER4 7000
guest systemctl kill --signal=KILL picket-action
passes 'guards this machine already.*inputs changed.*evidence is stale'

end_audit
workflow_start <<<"$SWITCHED"$'\nlab: {vars: {MODE: audit, STRICT: true}}'
guest systemctl kill --signal=KILL picket-action
fails workflow_end
logged '^##\[error\].*evidence is stale'

# The death of one of Picket's processes is a critical finding.
end_audit
started 'mode: audit'
guest kill -KILL "$(guest pidof picket-fwd)"
await grep -qs '"critical"' $GUEST/run/picket/fence-7-1/report.json
passes 'did not stay whole'
record '.result == "critical"'

end_audit
started 'mode: audit'
guest rm /run/picket/fence-7-1/ready.json
passes 'evidence is missing'

# Without the variable, the same workflow is in block mode.
end_audit
workflow_start <<<"$SWITCHED"
locked_down
workflow_end
logged 'Picket is ready: mode block'
