#!/bin/bash
# Many answers at once may need TCP, and one that stalls there stops no other.
. regress/harness/system.sh

far_start
zone <<EOF
*.wild.test 60 A $ALLOWED4
*.wild.test truncate
stuck.wild.test truncate
stuck.wild.test silent tcp
EOF
guard_start --allow '*.wild.test:7000' --wildcard-budget 100
job py '
import stub, wire
sock = stub.udp()
sock.send(wire.query("stuck.wild.test", ident=99))
for n in range(64):
    sock.send(wire.query(f"n{n}.wild.test", ident=n))
got = sorted(stub.summary(sock.recv(512)) for _ in range(64))
assert got == [(n, "NOERROR", 1) for n in range(64)], got'
far_got "dns tcp $UPSTREAM4 stuck.wild.test"
far_got "dns tcp $UPSTREAM4 n63.wild.test"
