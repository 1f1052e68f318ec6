#!/bin/bash
# If a role dies, the command is stopped and Picket exits 125.
. regress/harness/system.sh

for role in resolver fwd dnsd auditd; do
	guard_start
	kill -KILL "$(role_pid $role)"
	exits 125 guard_wait
	matches $role "$(guard_log)"
	fails alive "$(job_pid)"
	clean
done
