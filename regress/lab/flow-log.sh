#!/bin/bash
# A flood cannot grow the flow log past its limit, leave a partial line, or keep
# a finding out of it.
# deadline: 120
. regress/lab/guest/lab.sh

far_start
boot
run_start
log=$GUEST/run/picket/lab/events.jsonl
job py '
import socket, sys, wire
out = socket.socket(type=socket.SOCK_DGRAM)
out.connect((sys.argv[1], 53))
for n in range(3600):
    out.send(wire.query(f"n{n}." + ".".join([r"\x01" * 60] * 4)))
    out.recv(512)' $UPSTREAM4
reported '.omissions.events > 0 and .totals.dns_refused >= 3600'
guest touch /etc/sudoers.d/late
await grep -q '"event":"finding".*sudo_drift' $log
between $((3 << 20)) $((4 << 20)) "$(stat -c %s $log)"
jq -c . $log | sed -n '1p;$p' >ends
conforms event ends
