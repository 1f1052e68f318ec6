#!/bin/bash
# Idle and stalled TCP clients delay no other client, and are disconnected.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
job py '
import stub, wire
query = wire.query("allowed.test")
idle = [stub.tcp() for _ in range(20)]
for sock in idle[:10]:
    sock.sendall(wire.framed(query)[:9])
assert stub.summary(stub.exchange(query)) == (1, "NOERROR", 1)
busy = stub.tcp()
busy.sendall(wire.framed(query))
assert stub.summary(wire.read_framed(busy.makefile("rb"))) == (1, "NOERROR", 1)
for sock in idle:
    assert sock.recv(1) == b""'
