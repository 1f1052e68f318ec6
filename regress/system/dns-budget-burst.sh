#!/bin/bash
# Of a burst of new names, exactly as many are admitted as the wildcard budget
# allows.
. regress/harness/system.sh

far_start
zone <<<"*.wild.test 60 A $ALLOWED4"
guard_start --allow '*.wild.test:7000' --wildcard-budget 40
job py '
import stub, wire
sock = stub.udp()
for n in range(64):
    sock.send(wire.query(f"n{n}.wild.test", ident=n))
codes = [stub.summary(sock.recv(512))[1] for _ in range(64)]
assert sorted(codes) == ["NOERROR"] * 40 + ["REFUSED"] * 24, codes'
expect 40 "$(far_log | awk '/^dns/ { print $4 }' | sort -u | wc -l)"
