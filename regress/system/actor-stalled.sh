#!/bin/bash
# Refusals still arrive when a role that attribution needs has stalled.
. regress/harness/system.sh

far_start
for role in probe auditd; do
	guard_start --allow "$ALLOWED4:7000"
	await role_pid probe >/dev/null
	freeze "$(role_pid $role)"
	expect REFUSED "$(job rcode other.test)"
	blocked tcp $OTHER4 7000
	blocked udp $OTHER4 7000
	reaches tcp $ALLOWED4 7000
	thaw
	guard_stop
	rmdir $CGROUPS/frozen
	far_never "packet tcp $OTHER4"
	report 'row("other.test"; "blocked").actors | length == 1'
done
