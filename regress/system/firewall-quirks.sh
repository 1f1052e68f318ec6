#!/bin/bash
# A packet that conntrack marks invalid does not count as a blocked attempt, and
# does not end an allowed connection.
. regress/harness/system.sh

quirks=(python3 -BS "$HARNESS/quirks.py")
far_start
far "${quirks[@]}" serve &
await far bash -c '[ "$(ss -Hltn "sport 80 or sport 7100" | wc -l)" = 2 ]'
guard_start --fail-on-violation --allow 'allowed.test:80 allowed.test:7100'
expect 'done' "$(job "${quirks[@]}" stray allowed.test)"

# This sysctl affects only the namespace of the test. flowd forgets a connection
# after ten seconds.
echo 1 >/proc/sys/net/netfilter/nf_conntrack_tcp_timeout_close_wait
matches '204 done' "$(job "${quirks[@]}" pool allowed.test 12)"
guard_stop
report 'all(.network[]; .decision == "allowed")'
