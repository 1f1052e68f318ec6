#!/bin/bash
# A shared socket is ambiguous, a vanished one unknown, and a crowd is counted.
. regress/harness/system.sh

far_start
guard_start
for i in 1 2 3; do
	job py '
import os, socket, sys
s = socket.socket()
reader, writer = os.pipe()
if os.fork() == 0:
    os.close(writer)
    os.read(reader, 1)
else:
    assert s.connect_ex((sys.argv[1], 80)) != 0' "198.51.100.10$i"
done
job py '
import socket
socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("198.51.100.104", 9000))
' 2>/dev/null || :
for port in {8001..8020}; do
	fails job curl -s "http://198.51.100.105:$port"
done
guard_stop

report '[row("198.51.100.101", "198.51.100.102", "198.51.100.103"; "blocked") |
    .actors[].label] | any(. == "ambiguous") and all(test("PID") | not)'
report 'row("198.51.100.104"; "blocked").actors | length == 1 and
    (.[0] == {kind: "unknown", label: "unknown", count: 1} or
    (.[0].name | test("python")))'
report 'row("198.51.100.105"; "blocked").actors | length == 8'
report '.omissions.actor_entries | . >= 1 and . <= 12'
