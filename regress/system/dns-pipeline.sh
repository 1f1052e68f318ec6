#!/bin/bash
# Each query in a TCP segment is checked, however the stream is cut.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
job py '
import socket, stub, wire
names = ["allowed.test", "other.test"] * 20
stream = b"".join(wire.framed(wire.query(name, ident=n))
                  for n, name in enumerate(names))
wanted = [(n, "REFUSED", 0) if n % 2 else (n, "NOERROR", 1) for n in range(40)]
for size in len(stream), 7, 1:
    sock = stub.tcp()
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for at in range(0, len(stream), size):
        sock.sendall(stream[at:at + size])
    replies = sock.makefile("rb")
    got = sorted(stub.summary(wire.read_framed(replies)) for _ in names)
    assert got == wanted, got'
far_never other.test
