#!/bin/bash
# The Action is protected where links lead to it, and where it is the workspace.
# deadline: 120
. regress/lab/action/lib.sh

# A runner that has updated itself, and caches actions, leaves these links.
EXTERNALS=$RUNNER/externals
github_start
boot
guest runuser -u runner -- sh -ec "mv $EXTERNALS $EXTERNALS.2
    ln -s externals.2 $EXTERNALS"
workflow_start <<EOF
steps:
  - run: mv $ACTION ~/cached; ln -s ~/cached $ACTION
  - uses: owner/picket@v1
    with:
      start: main
  - run: serve-steps
EOF
for name in $ACTION $EXTERNALS{,.2} /home/runner/cached; do
	matches busy "$(exits 1 step "mv -T $name $name.old" 2>&1)"
done
fails step "touch $ACTION/action/post.mjs"
workflow_end
record '.result == "healthy"'

# A reboot undoes the lockdown, and the old copy does not prevent a new start.
power_off
boot
workflow_start <<'EOF'
steps:
  - run: cp -r ~/cached/. .
  - uses: ./
    with:
      sudo_policy: unsafe_preserve
  - run: serve-steps
EOF
step 'sudo -n true; touch output'
for file in action.yml action/post.mjs; do
	matches Read-only "$(exits 1 step "touch $file" 2>&1)"
done
workflow_end
record '.controls.readiness == "ready_degraded"'
