#!/bin/bash
# Queries that the job sends to the upstream are redirected, and leave conntrack
# entries behind. Later queries from the same ports, by the resolver or by
# processes outside the guard, must still reach the upstream.
. regress/harness/system.sh

far_start
zone <<<"*.wild.test 60 A $ALLOWED4"
guard_start --allow '*.wild.test:7000'
job py '
import socket, stub, sys, wire
for port in range(32768, 65536):
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.settimeout(30)
        try:
            sock.bind(("", port))
        except OSError:
            continue
        sock.sendto(wire.query("other.test"), (sys.argv[1], 53))
        assert stub.summary(sock.recv(512))[1] == "REFUSED"' $UPSTREAM4
for n in 1 2 3; do
	expect NOERROR "$(job rcode n$n.wild.test)"
done
far_never other.test

# A firewall of the machine's own keeps conntrack running after the guard ends.
matches NOERROR "$(as_user dig +tries=1 allowed.test)"
nft 'add table inet own
    add chain inet own out { type filter hook output priority 0; }
    add rule inet own out ct state established accept'
guard_stop
guard --allow allowed.test:7000 -- dial-glibc allowed.test 7000 again
for port in $(sed -n 's/.* sport=\([0-9]*\) dport=53 .*/\1/p' \
    /proc/net/nf_conntrack | sort | uniq -d | head -n 5); do
	matches NOERROR "$(dig +tries=1 -b "$NEAR4#$port" allowed.test)"
	shared=$port
done
[ -n "$shared" ]
