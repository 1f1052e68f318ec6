#!/bin/bash
# The guard keeps working when Docker reloads its rules, and when /run fills up.
. regress/lab/guest/lab.sh

# send HOST prints what comes back to a container.
send() {
	step "docker run --rm box sh -c \
	    '(echo hello; sleep 0.2) | nc -w 3 $1 7000'" 2>&1 || :
}

fill_run() {
	fails guest dd if=/dev/zero of=/run/filler bs=64k count=1k 2>/dev/null
}

has_logged() {
	run_log | grep -q "$1"
}

far_start
boot
import_box
guest mount -o remount,size=32m /run

fill_run
fails run_start --container-policy unsafe_preserve
expect '' "$(tables)"
guest rm /run/filler

# A start clears away the table of a guard that was killed.
guest systemd-run -q -u killed picket exec --user runner -- sleep 100
await role_pid probe >/dev/null
guest systemctl freeze killed
echo 1 >$CGROUPS/guest/payload/system.slice/killed.service/cgroup.kill
await not role_pid monitor >/dev/null
matches picket_ "$(tables)"
run_start --container-policy unsafe_preserve --allow allowed.test:7000
expect picket "$(tables)"

guest sh -c 'iptables -F; iptables -t nat -F; systemctl restart docker'
matches MASQUERADE "$(guest iptables -t nat -S)"
expect hello "$(send allowed.test)"
lacks hello "$(send $OTHER4)"
reported "row(\"$OTHER4\"; \"blocked\")"
report '.result != "critical" and .controls.network == "verified"'

# The last report stays complete, and the next one reports the gap.
fill_run
await has_logged 'critical: .*No space left'
reaches tcp allowed.test 7000
blocked tcp $OTHER6 7000
conforms report guard.json
guest rm /run/filler
reported ".result == \"critical\" and row(\"$OTHER6\"; \"blocked\") and
    any(.findings[]; .code == \"evidence_write_failed\")"
far_never "$OTHER4|$OTHER6"
