#!/bin/bash
# The mount with which snapd tests squashfs is no drift, unless it stays.
# deadline: 120
. regress/lab/guest/lab.sh

mount_at() {
	guest mount --mkdir -r -t tmpfs tmpfs "$1"
}

# Returns once the probe has seen all earlier changes.
await_probe() {
	daemon "listener-$1" "kept = socket.create_server(('127.0.0.1', $1))"
	reported "any(.findings[]; .detail | test(\":$1 \"))"
}

mounts_are() {
	echo "[.findings[] | select(.code == \"mount_drift\" and
	    .severity == \"critical\").detail] == [$1]"
}

boot
mount_at /tmp/syscheck-mountpoint-1
run_start
guest umount /tmp/syscheck-mountpoint-1
mount_at /tmp/syscheck-mountpoint-2
await_probe 2001
guest umount /tmp/syscheck-mountpoint-2
await_probe 2002
report "$(mounts_are '')"

mount_at /tmp/other
await_probe 2003
report "$(mounts_are '"/tmp/other was mounted"')"
mount_at /tmp/syscheck-mountpoint-4
reported "$(mounts_are '"/tmp/\("other", "syscheck-mountpoint-4") was mounted"')"
