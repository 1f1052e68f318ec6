#!/bin/bash
# Clients that never read, or that take every connection, delay no other client.
. regress/harness/system.sh

far_start
printf 'big.test 60 A 198.18.0.%d\n' {1..200} | zone
guard_start --allow big.test:7000 --allow allowed.test:7000
job py '
import stub, wire
deaf = stub.tcp()
deaf.settimeout(1)
try:
    deaf.sendall(wire.framed(wire.query("big.test")) * 5000)
except OSError:
    pass
hoard = [stub.tcp() for _ in range(300)]
assert stub.summary(stub.exchange(wire.query("allowed.test")))[1] == "NOERROR"'
expect $ALLOWED4 "$(job lookup +tcp allowed.test)"
guard_stop
