#!/bin/bash
# A head may be slow, but not too long. A connection that flowd does not know is
# reset, which is a finding and no violation.
. regress/harness/names.sh

far_start
sink_start
guard_start --allow allowed.test
streams '
refused(hello(GOOD, 33000))
refused(request(GOOD, "/" + "x" * 33000))
passes(request(GOOD, "/" + "x" * 32000))

def with_fields(*fields):
    return b"\r\n".join([b"GET / HTTP/1.1", *fields, b"", b""])

filler = [b"X: " + b"x" * 1000] * 9
passes(with_fields(*filler, b"Host: allowed.test", *filler))
refused(with_fields(*filler, b"Host: other.test", *filler))
refused(with_fields(b"Host: allowed.test", *filler, b"Host: other.test", *filler))
refused(with_fields(b"Host: allowed.test", b"X: " + b"x" * 33000))'
guard_stop
refused_as name_check_limit $ALLOWED4

# flowd forgets an open connection 10 seconds after the server's first bytes.
# Clearing its mark sends its next bytes to flowd again.
PYTHONPATH=$HARNESS far python3 -BS -c 'import server
def echo(conn, address, port):
    while data := conn.recv(65536):
        conn.sendall(data)
server.serve_tcp("::", 8000, echo)
server.run()' "$STATE"
far nft 'add table ip far; add chain ip far in { type nat hook prerouting priority 0; }
    add rule ip far in tcp dport 80 redirect to 8000'
guard_start --allow allowed.test --allow allowed.test:80
streams '
import os
slow, forgotten = connect(), connect(80)
send(slow, b"GET ")
send(forgotten, request(GOOD))
assert forgotten.recv(99) == request(GOOD)
time.sleep(10.5)
send(slow, request(GOOD)[4:])
assert echo(slow) == request(GOOD)
open("waited", "w")
until(lambda: os.path.exists("cleared"))
assert is_reset(forgotten, b"more")' &
await test -e waited
nft 'add table ip theirs; add chain ip theirs out { type filter hook output priority -150; }
    add rule ip theirs out tcp dport 80 ct mark set 0'
touch cleared
wait $!
guard_stop
report '.violations == 0 and [.findings[].code] == ["name_check_overload"]'
lacks $ALLOWED4 "$(jq .suggested_allowlist guard.json)"
