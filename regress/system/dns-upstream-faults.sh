#!/bin/bash
# A fault of the upstream gives SERVFAIL, which clients do not cache.
. regress/harness/system.sh

far_start
for fault in 'rcode SERVFAIL' 'rcode REFUSED' garbage wrong-id silent; do
	name=${fault#* }
	printf '%s\n' "${name,,}.wild.test "{"60 A $OTHER4","$fault"}
done | zone
zone <<EOF
short.wild.test 60 A 0xc63364
sound.wild.test 60 A $ALLOWED4
EOF
guard_start --allow '*.wild.test:7000'
job py '
import stub, sys, wire
sock = stub.udp()
for n, name in enumerate(sys.argv[1:]):
    sock.send(wire.query(f"{name}.wild.test", ident=n))
for _ in sys.argv[1:]:
    n, *result = stub.summary(sock.recv(512))
    assert result == ["SERVFAIL", 0], (sys.argv[n + 1], result)' \
    servfail refused garbage wrong-id silent short
expect '' "$(grants)"
reaches tcp sound.wild.test 7000
