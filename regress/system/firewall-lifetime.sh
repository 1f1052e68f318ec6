#!/bin/bash
# An allowed connection outlives the machine's conntrack timeouts, also where
# it is half-closed or translated.
. regress/harness/conntrack.sh
. regress/harness/names.sh

far_start
late_start

clients='
from concurrent.futures import ThreadPoolExecutor

def idle(sock):
    time.sleep(3)
    send(sock, request(GOOD))
    time.sleep(3)
    sock.sendall(b"!")
    assert sock.recv(99) == request(GOOD) + b"!"

def half_closed(sock):
    passes(request(GOOD), sock=sock)

with ThreadPoolExecutor(8) as pool:
    for result in [pool.submit(how, connect(port, family=family))
                   for how in (idle, half_closed) for port in (80, 5432)
                   for family in (socket.AF_INET, socket.AF_INET6)]:
        result.result()
assert is_reset(connect(80), request(BAD))'

guard_start --allow allowed.test:80 --allow allowed.test:5432
streams "$clients"

# Both ends are translated, and the entry is in a zone. It gets its mark all the
# same, so that flowd sees no more of it.
ip address add 192.0.2.7/24 dev near0
nft -f - <<-EOF
	table ip theirs {
	  chain raw { type filter hook output priority -290; tcp dport 81 ct original zone set 7; }
	  chain out { type nat hook output priority -100; tcp dport 81 dnat to $ALLOWED4:80; }
	  chain post { type nat hook postrouting priority 100; tcp dport 80 snat to 192.0.2.7; }
	}
EOF
streams '
import os
sock = connect(81)
send(sock, request(GOOD))
for _ in range(3):
    time.sleep(0.1)
    send(sock, b"x")
assert is_reset(connect(81), request(BAD))
open("open", "w")
until(lambda: os.path.exists("frozen"))
time.sleep(2)
sock.sendall(b"!")
assert sock.recv(99) == request(GOOD) + b"xxx!"' &
await test -e open
freeze "$(role_pid flowd)"
touch frozen
wait $!
thaw
guard_stop
report '.findings == [] and .totals.inbound_refused == 0'

# A kernel without the timeout objects is guarded all the same.
nft_fault no_timeouts
guard_start --allow allowed.test:7000
lacks 'ct timeout' "$(nft list ruleset 2>/dev/null)"
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
