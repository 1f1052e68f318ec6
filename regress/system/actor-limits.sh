#!/bin/bash
# Only the first refusal of its kind is held for attribution, and the number of
# held refusals is limited.
. regress/harness/system.sh

# Prints how many packets the kernel has queued for this guard in all.
queued() {
	awk '{ sum += $8 } END { print sum }' /proc/net/netfilter/nfnetlink_queue
}

far_start
guard_start --allow allowed.test:7000 --name-check off
reaches tcp allowed.test 7000
blocked udp $OTHER4 7000
expect 0 "$(queued)"
job py '
import socket, sys
for _ in range(20):
    assert socket.socket().connect_ex((sys.argv[1], 80)) != 0' $OTHER4
between 1 2 "$(queued)"

SECONDS=0
job py '
import socket, stub, wire
sock = stub.udp()
for n in range(2000):
    assert socket.socket().connect_ex((f"198.18.{n // 250}.{n % 250}", 80)) != 0
    sock.send(wire.query(f"n{n}.other.test"))
    assert stub.summary(sock.recv(512))[1] == "REFUSED"'
most=$((130 + 50 * (SECONDS + 1)))
between 128 $most "$(queued)"
guard_stop
report "[.network[] | select((.destination // \"\" | startswith(\"n\")) and
    .actors[0].pid)] | length | . > 0 and . <= $most"
report '.totals.packets_refused == 2021'
