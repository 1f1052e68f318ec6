#!/bin/bash
# Many names that never get an answer do not make the upstream count as dead.
. regress/harness/system.sh

far_start
zone <<EOF
*.dead.test silent
*.wild.test 60 A $ALLOWED4
EOF
guard_start --allow '*.dead.test:7000' --allow '*.wild.test:7000' \
    --wildcard-budget 1000
job py '
import select, stub, wire
sock = stub.udp()
for n in range(150):
    sock.send(wire.query(f"n{n}.dead.test"))
failed = asked = 0
while failed < 150:
    asked += 1
    reply = stub.exchange(wire.query(f"n{asked}.wild.test"))
    assert stub.summary(reply) == (1, "NOERROR", 1), (asked, reply)
    if select.select([sock], [], [], 0.1)[0]:
        assert stub.summary(sock.recv(512))[1] == "SERVFAIL"
        failed += 1'
reaches tcp after.wild.test 7000
