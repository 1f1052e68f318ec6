#!/bin/bash
# Thousands of queries that wait for one late name leave room for others.
. regress/harness/system.sh

far_start
zone <<EOF
late.wild.test hold
*.wild.test 60 A $ALLOWED4
EOF
guard_start --allow '*.wild.test:7000'
job py '
import stub, wire
sock = stub.tcp()
replies = sock.makefile("rb")
sock.sendall(wire.framed(wire.query("late.wild.test")) * 5000 +
             wire.framed(wire.query("quick.wild.test", ident=2)))
while (got := stub.summary(wire.read_framed(replies)))[0] != 2:
    pass
assert got == (2, "NOERROR", 1), got'
