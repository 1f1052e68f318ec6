#!/bin/bash
# Seen from the machine, gVisor is confined, and its user cannot get in.
. regress/harness/sandbox.sh

box_start <<<'echo ready; sleep 60'
kernel=$(pgrep -f ^runsc-sandbox)
gofer=$(pgrep -f ^runsc-gofer)
for pid in "$kernel" "$gofer"; do
	expect 2 "$(proc_status "$pid" Seccomp)"
	matches '^0::/picket-' "$(<"/proc/$pid/cgroup")"
	fails test -e "/proc/$pid/root$STATE"
	fails as_user nsenter --preserve-credentials -U -t "$pid" true
	fails as_user head -c 0 "/proc/$pid/mem"
	# Even with a descriptor of the namespace, the user cannot enter it.
	fails as_user nsenter --preserve-credentials --user=/dev/stdin true \
	    <"/proc/$pid/ns/user"
done
fails test -e "/proc/$kernel/root/usr"
test -d "/proc/$gofer/root/usr/bin"
expect ro "$(findmnt -N "$gofer" -nro VFS-OPTIONS -T /usr | cut -d , -f 1 | sort -u)"

# As a control, the user can enter a namespace that it owns.
as_user unshare -Ur sleep 60 &
await pgrep -fx 'sleep 60' >/dev/null
as_user nsenter --preserve-credentials -U -t "$(pgrep -fx 'sleep 60')" true
