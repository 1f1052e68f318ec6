#!/bin/bash
# picket run works without systemd, sudo or Docker, and for a uid that has no
# passwd entry.
. regress/lab/guest/lab.sh

far_start
rm $DISK/etc/resolv.conf
cp /etc/resolv.conf $DISK/etc
mount -n -t proc proc $DISK/proc
protect_sysctls $DISK
mount -n --rbind /dev $DISK/dev
run=(chroot "$DISK" /usr/local/bin/picket run --user 5555 --id bare
	--allow allowed.test:7000)
job() {
	chroot --userspec 5555:5555 $DISK bash -c ". /usr/lib/lab/client.sh; $*"
}

exits 1 "${run[@]}" 2>log
matches 'uid 5555 has no account' "$(cat log)"
rm -r $DISK/usr/bin/{sudo*,docker*,containerd*} $DISK/etc/sudoers*
umask 077
"${run[@]}" 2>"$STATE/run.log" &
await test -e $DISK/run/picket/bare/ready.json
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
ln -s $DISK/run/picket/bare/report.json guard.json
reported ".result == \"healthy\" and row(\"$OTHER4\"; \"blocked\").count == 1"
