#!/bin/bash
# The kernel limits the descriptors in flight on Unix sockets for each uid, and
# so across all guards. A start must not fail because many others are running.
. regress/harness/system.sh

far_start
setpriv --reuid 65521 python3 -c '
import signal, socket
ends = socket.socketpair()
socket.send_fds(ends[0], [b"x"], [1] * 200)
print("sent", flush=True)
signal.pause()' >sent &
await test -s sent
guard_start --allow allowed.test:7000
reaches tcp allowed.test 7000
guard_stop
