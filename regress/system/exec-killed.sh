#!/bin/bash
# After SIGKILL the firewall stays in place, and the next start removes it.
. regress/harness/system.sh

far_start
guard_start --allow $ALLOWED4:7000
stale=$(tables)
# shellcheck disable=SC2046
freeze "$(guard_pid)" $(role_pid '[a-z]+')
echo 1 >$CGROUPS/frozen/cgroup.kill
exits 137 guard_wait
await not role_pid '[a-z]+'
expect "$stale" "$(tables)"
blocked tcp $OTHER4 7000
blocked udp $OTHER6 7000
lacks NOERROR "$(job ask +time=1 @$UPSTREAM4 other.test || :)"

# This traffic would get out if the table were removed before the cgroup.
job bash -c "for ((n = 0; n < 100000; n++)); do
	echo secret >/dev/udp/$OTHER4/7000; done 2>/dev/null &"
guard -- true
fails alive "$(job_pid)"
far_never "$OTHER4|$OTHER6|other.test"
clean
