#!/bin/bash
# Any bytes in a queried name are escaped, and no packet's payload is kept.
. regress/harness/system.sh

guard_start
job py '
import socket, stub, sys, wire
for name in (r"\x0a::error::x.test", r"\x1b[2J.test", r"\x22\x5c\xff\x00.test",
             r"##[error]x.test", ".".join([r"\x01" * 61] * 4)):
    assert stub.summary(stub.exchange(wire.query(name)))[1] == "REFUSED"
try:
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"payload", (sys.argv[1], 7))
except OSError:
    pass' $OTHER4
guard_stop
report '.totals.dns_refused == 5'
report 'all(.network[].destination // ""; test("^[ -~]*$"))'
lacks $'^ *::|##\\[|\e|\x01|payload' "$(guard_log)"
lacks payload "$(cat guard.json)"
