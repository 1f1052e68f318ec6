#!/bin/bash
# The bytes, the time and the number of waiting connections are bounded.
. regress/harness/names.sh

far_start
ulimit -n 8192
sink_start
guard_start --allow allowed.test
streams '
refused(hello(GOOD, 33000))
refused(request(GOOD, "/" + "x" * 33000))
passes(request(GOOD, "/" + "x" * 32000))

crowd = [connect() for _ in range(1000)]
for sock in crowd:
    sock.sendall(hello(GOOD, 1665))
assert all(echo(sock) == hello(GOOD, 1665) for sock in crowd)

# Silent connections are evicted to make room, but those in the middle of a head
# are not.
silent = connect()
slow = [connect(host=silent.getpeername()[0]) for _ in range(4096)]
for sock in slow:
    sock.sendall(b"GET ")
until(lambda: all(map(is_acknowledged, slow)))
assert is_reset(silent, request(GOOD))
first = slow.pop(0)
assert is_reset(connect(), request(GOOD))

time.sleep(10.5)
assert is_reset(first, request(GOOD)[4:])
assert arrived(first) == b"GET "
passes(request(GOOD))'
guard_stop
refused_as name_check_limit $ALLOWED4
