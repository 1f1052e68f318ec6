#!/bin/bash
# localhost, the machine's name and the hosts file keep working.
. regress/harness/system.sh

far_start
echo "$OTHER4 service" >>/etc/hosts
guard_start --allow $OTHER4:7000
expect 127.0.0.1 "$(job lookup localhost)"
expect ::1 "$(job lookup localhost AAAA)"
matches '^(127|192\.0\.2)\.' "$(job getent ahostsv4 "$(uname -n)")"
reaches tcp service 7000
far_never 'localhost'
guard_stop
report '[.network[] | select(.decision == "blocked")] == []'
