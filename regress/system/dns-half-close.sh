#!/bin/bash
# A client that has finished sending still gets its answer.
. regress/harness/system.sh

far_start
zone <<EOF
late.wild.test 60 A $ALLOWED4
late.wild.test slow 0.1
EOF
guard_start --allow '*.wild.test:7000'
job py '
import socket, stub, wire
sock = stub.tcp()
sock.sendall(wire.framed(wire.query("late.wild.test")))
sock.shutdown(socket.SHUT_WR)
assert stub.summary(wire.read_framed(sock.makefile("rb"))) == (1, "NOERROR", 1)'
