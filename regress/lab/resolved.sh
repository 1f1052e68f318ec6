#!/bin/bash
# With its servers from DHCP alone, systemd-resolved reads our resolv.conf too,
# which --upstream makes Picket mount.
# After a failed start it must not keep the dnsd that is gone.
. regress/lab/guest/lab.sh

HOST=/usr/local/libexec/picket/picket-lockdown

has_adopted() {
	guest resolvectl query localhost >/dev/null
	guest resolvectl query other.test &>/dev/null
	[[ $(guest resolvectl dns) == *127.80.* ]]
}

sed -i /^DNS=/d $DISK/etc/systemd/resolved.conf
far_start
boot
guest resolvectl dns near0 $UPSTREAM4
matches "$OTHER4" "$(guest resolvectl query other.test)"

# The start fails at a later step, and strace delays it there.
mv $DISK$HOST{,.real}
install /dev/stdin $DISK$HOST <<END
#!/bin/bash
exec strace -DD -o /var/log/strace -P /run/systemd/system/docker.service \
    -e inject=symlink:error=EIO:signal=STOP $HOST.real
END
fails run_start --upstream $UPSTREAM4 &
await grep -qs 'stopped by SIGSTOP' $DISK/var/log/strace
await has_adopted
guest systemctl kill -s CONT picket-lab
wait $!
mv $DISK$HOST{.real,}
lacks '127\.80\.' "$(guest resolvectl dns)"
matches "$OTHER4" "$(guest resolvectl query other.test)"

run_start --allow allowed.test:7000
reaches tcp allowed.test 7000
matches "$ALLOWED4" "$(step 'resolvectl query allowed.test')"
fails step 'resolvectl query secret.test'
far_never secret.test
