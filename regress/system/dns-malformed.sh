#!/bin/bash
# A malformed query gets an error or no reply, is not forwarded, and does not
# stop dnsd.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
job py '
import random, stub, wire
good = wire.query("allowed.test", ident=0xffff)
bad = wire.query("other.test")
head, question = bad[:12], bad[12:]
packets = [bad[:size] for size in range(len(bad))] + [
    head + b"\xc0\x0c\0\1\0\1",
    head + (b"\x3f" + b"a" * 63) * 5 + b"\0\0\1\0\1",
    wire.HEADER.pack(1, wire.RD, 2, 0, 0, 0) + good[12:] + question,
    wire.HEADER.pack(1, wire.QR, 1, 0, 0, 0) + good[12:],
    wire.HEADER.pack(1, 5 << 11, 1, 0, 0, 0) + good[12:],
    head + good[12:-1] + b"\3",
    bad + bytes(4000),
]
random.seed(2)
for _ in range(500):
    packet = bytearray(bad)
    for _ in range(3):
        packet[random.randrange(2, len(packet))] = random.randrange(256)
    packets.append(packet)
sock = stub.udp()
for packet in packets:
    sock.send(packet)
    sock.send(good)
    while (reply := sock.recv(65535))[:2] != good[:2]:
        assert reply[3] & 15 and reply[6:8] == b"\0\0", (packet, reply)
    assert stub.summary(reply) == (0xffff, "NOERROR", 1)
for packet in packets[:40]:
    with stub.tcp() as stream:
        stream.sendall(wire.framed(packet))'
expect $ALLOWED4 "$(job lookup +tcp allowed.test)"
expect allowed.test "$(far_log | awk '/^dns/ { print $4 }' | sort -u)"
guard_stop
