#!/bin/bash
# A stalled auditd does not block the other roles or the job.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
freeze "$(role_pid auditd)"
job py '
import stub, wire
sock = stub.udp()
for n in range(20000):
    sock.send(wire.query(f"n{n}.other.test"))
    assert stub.summary(sock.recv(512))[1] == "REFUSED"'
blocked tcp $OTHER4 7000
reaches tcp allowed.test 7000
thaw
guard_stop
report '.totals.dns_refused == 20000 and any(.omissions[]; . != 0 and . != false)'
