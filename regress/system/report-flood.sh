#!/bin/bash
# A flood to one address hides no attempt at another, and the report and the
# log stay small.
. regress/harness/system.sh

far_start
guard_start
job py '
import socket, stub, sys, wire
def send(address):
    try:
        out.sendto(b"word", (address, 7000))
    except OSError:
        pass
out = socket.socket(type=socket.SOCK_DGRAM)
for _ in range(20000):
    send(sys.argv[1])
send(sys.argv[2])
sock = stub.udp()
for n in range(30000):
    sock.send(wire.query(f"n{n}." + ("x" * 60 + ".") * 3 + "test"))
    sock.recv(512)' $OTHER4 $ALLOWED4
guard_stop
report '.totals | [.packets_refused, .dns_refused] == [20001, 30000]'
report "row(\"$ALLOWED4\"; \"blocked\").count == 1"
between 1 $((4 << 20)) "$(stat -c %s guard.json)"
between 1 100 "$(guard_log | wc -l)"
