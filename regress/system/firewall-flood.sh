#!/bin/bash
# Each of many blocked connections is rejected at once, and counted.
. regress/harness/system.sh

far_start
guard_start
job py '
import socket, sys
for n in range(2000):
    try:
        socket.create_connection((sys.argv[1 + n % 2], 7000), 10)
    except (ConnectionRefusedError, PermissionError):
        continue
    sys.exit("connected")' $OTHER4 $OTHER6
expect '' "$(far_log)"
guard_stop
report '.totals.packets_refused >= 2000'
