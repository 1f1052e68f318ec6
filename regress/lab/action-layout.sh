#!/bin/bash
# The Action is protected where links lead to it, and where it is the workspace.
. regress/lab/action/lib.sh

# A runner that caches actions, and has updated itself, leaves these links.
EXTERNALS=${NODE%/node24/*}
far_start
boot
step "mv $ACTION cached; ln -s ~/cached $ACTION
    mv $EXTERNALS $EXTERNALS.2; ln -s externals.2 $EXTERNALS"
stage pre
for name in $ACTION $EXTERNALS{,.2} /home/runner/cached; do
	matches busy "$(step "mv -T $name $name.old" 2>&1 || :)"
done
fails step "touch $ACTION/action/post.mjs"
stage post
record '.result == "healthy"'

# A reboot undoes the lockdown, and the old copy does not prevent a new start.
power_off
boot
step "cp -r cached/. $WORKSPACE; rm $TEMP/state"
ACTION=$WORKSPACE
stage main INPUT_SUDO_POLICY=unsafe_preserve
step "sudo -n true; touch $WORKSPACE/output"
for file in action.yml action/post.mjs; do
	matches Read-only "$(step "touch $WORKSPACE/$file" 2>&1 || :)"
done
stage post
record '.controls.readiness == "ready_degraded"'
