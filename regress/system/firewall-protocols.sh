#!/bin/bash
# Protocols other than TCP and UDP are rejected, even to an allowed host.
. regress/harness/system.sh

far_start
echo "$ACCOUNT_ID $ACCOUNT_ID" >/proc/sys/net/ipv4/ping_group_range
guard_start --allow $ALLOWED4:7000 --allow "[$ALLOWED6]:7000"
send_gre='
import socket, sys
socket.socket(socket.AF_INET, socket.SOCK_RAW, 47).sendto(
    bytes(8), (sys.argv[1], 0))'

fails job ping -c 1 -W 1 $ALLOWED4
fails job ping -c 1 -W 1 $ALLOWED6
fails job py "$send_gre" $ALLOWED4
fails in_cgroup py "$send_gre" $ALLOWED4
expect '' "$(far_log)"
reaches tcp $ALLOWED4 7000

as_user ping -c 1 $ALLOWED4
py "$send_gre" $ALLOWED4
far_got "packet 47 $ALLOWED4"
guard_stop
report "row(\"$ALLOWED4\"; \"blocked\").activities | any(.protocol == \"icmp\")"
