#!/bin/bash
# A page that is rewritten after flowd has read it goes out as it was read.
. regress/harness/names.sh

# Succeeds when the kernel has a packet queued, and flowd has emptied its
# socket.
is_read() {
	awk '$3 > 0 { found = 1 } END { exit !found }' \
	    /proc/net/netfilter/nfnetlink_queue &&
	    awk '$2 == 12 && $5 > 0 { exit 1 }' /proc/net/netlink
}

far_start
sink_start
guard_start --allow allowed.test
expect $ALLOWED4 "$(job lookup allowed.test)"
freeze "$(role_pid fwd)"
streams '
import os, sys
page = os.memfd_create("page")
os.write(page, request(GOOD))
sock = connect(host=sys.argv[1])
os.sendfile(sock.fileno(), page, 0, len(request(GOOD)))
until(lambda: os.path.exists("read"))
os.pwrite(page, request("another.test"), 0)
open("rewritten", "w")
assert echo(sock) == request(GOOD)' $ALLOWED4 &
await is_read
touch read
await test -e rewritten
thaw
wait $!
