#!/bin/bash
# While flowd does not answer nothing new passes, and open connections go on.
. regress/harness/names.sh

is_waiting() {
	awk '$3 > 0 { found = 1 } END { exit !found }' \
	    /proc/net/netfilter/nfnetlink_queue
}

has_open_mark() {
	conntrack -L -p tcp --dport 443 2>/dev/null | grep "mark=$((0x30000000)) "
}

far_start
sink_start
guard_start --allow allowed.test
streams '
import os
old = connect()
send(old, hello(GOOD))
open("open", "w")
until(lambda: os.path.exists("frozen"))
new = connect()
new.sendall(hello(GOOD))
send(old, bytes(1000000))
assert echo(old) == hello(GOOD) + bytes(1000000)
assert not is_acknowledged(new)
open("carried", "w")
new.recv(1)' &
await test -e open
await has_open_mark
freeze "$(role_pid flowd)"
touch frozen
await test -e carried
is_waiting
kill -KILL "$(role_pid flowd)"
exits 125 guard_wait
await no_orphans
expect 1 "$(find "$STATE" -name 'stream.*' -size +0 | wc -l)"
report 'any(.findings[]; .code == "flowd_died")'
clean
