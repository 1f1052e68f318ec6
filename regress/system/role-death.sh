#!/bin/bash
# If a role dies or is stopped, the command is killed and Picket exits 125.
. regress/harness/system.sh

for role in resolver fwd dnsd auditd flowd; do
	for signal in KILL TERM STOP; do
		guard_start
		kill -$signal "$(role_pid $role)"
		exits 125 guard_wait
		matches $role "$(guard_log)"
		fails alive "$(job_pid)"
		report '.result == "critical"'
		clean
	done
done
