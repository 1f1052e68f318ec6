#!/bin/bash
# deadline: 90
# An ask that nobody answers is a deny, and askd is confined meanwhile.
. regress/harness/system.sh

far_start
printf '%s\n' '[network]' 'ask host other.test' >ask.fence
python3 "$HARNESS/answer.py" - picket exec --policy ask.fence -- \
    sh -c 'dig +tries=2 +time=40 other.test' >out &
await grep -sq 'frozen 1' -r "$CGROUPS" --include=cgroup.events
pid=$(role_pid askd)
expect '65526 65526 65526 65526' "$(proc_status "$pid" Uid)"
expect '0000000000000000 2' \
    "$(proc_status "$pid" CapPrm) $(proc_status "$pid" Seccomp)"
expect '' "$(ls -A "/proc/$pid/root/")"
wait $!
matches 'no answer, so denied' "$(cat out)"
matches 'status: REFUSED' "$(cat out)"
far_never other.test
clean
