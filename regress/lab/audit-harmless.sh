#!/bin/bash
# In audit mode, no state of the machine stops the start, and the job may do to
# the machine whatever it could without Picket.
# deadline: 180
. regress/lab/guest/lab.sh

still_audits() {
	await not no_table
	reaches tcp other.test 7000
}

no_table() {
	! guest nft list table inet picket &>/dev/null
}

far_start
boot
import_box
step 'mkdir -p work/action; touch work/action/post'

# Block mode refuses each of these, or repairs it.
guest sh -ec 'cd /etc/sudoers.d; ln -s README link
    seq -f "# %070g" 8000 >large; touch $(seq -f many%g 130); chown runner /usr'
daemon many 'all = [socket.socket(socket.AF_UNIX) for _ in range(300)]
for s in all: s.bind(""); s.listen()
all += [socket.create_server(("127.0.0.1", 0)) for _ in range(300)]'
step 'docker run -d box sleep 1000' >/dev/null
run_start --mode audit --protect /home/runner/work/action --protect /gone
expect runner "$(guest stat -c %U /usr)"
guest systemctl stop many
power_off
rm $DISK/etc/sudoers.d/{link,large,many*}

boot
run_start --mode audit --protect /home/runner/work/action
step 'sudo -n chown -R runner: work; mv work old; rm -r old'
step 'echo "nobody ALL=ALL" | sudo -n tee /etc/sudoers.d/new
    sudo -n cp -p /usr/bin/sudo /usr/bin/sudo.new
    sudo -n mv /usr/bin/sudo.new /usr/bin/sudo
    sudo -n mount -t tmpfs tmpfs /mnt
    sudo -n mount -o remount,noexec /run/lock
    sudo -n systemctl daemon-reexec
    sudo -n systemctl restart containerd docker
    docker run --rm box true' >/dev/null
still_audits
for command in 'iptables -F' 'nft flush ruleset' 'nft delete table inet picket' \
    'systemctl restart nftables' 'sh -c "iptables-save | iptables-restore"'; do
	step "sudo -n $command"
	still_audits
done

# A dump of the table loads, whether or not Picket has put the table back. nft
# lists the NFQUEUE target as its own queue statement, which some kernels lack.
edit=
guest nft -c 'add table t; add chain t c; add rule t c queue' 2>/dev/null ||
    edit='s/queue .*bypass.*/accept/'
step "sudo -n nft list table inet picket | sed '$edit' >dump"
step '(echo flush ruleset; cat dump) | sudo -n nft -f -'
still_audits
step 'sudo -n nft flush ruleset'
still_audits
step 'sudo -n nft -f dump'
still_audits
reported '[.findings[].code] | contains(["sudo_drift", "executable_drift",
    "mount_drift", "network_drift"])'
reported 'row("other.test"; "would_block")'
report '.result == "warning" and .controls.network == "verified" and
    .controls.sudo == "preserved_verified"'

# Neither another protocol nor an inbound connection is stopped.
step 'sudo -n busybox ping -c 1 '$OTHER4 >/dev/null
daemon inbound 'kept = socket.create_server(("", 7001))'
far socat -u /dev/null TCP:$NEAR4:7001

# A guard that has ended leaves no table.
guest systemctl kill --kill-whom=main picket-lab
await not role_pid monitor >/dev/null
await no_table
reaches tcp other.test 7000
guest sh -c 'rm -r /run/picket/lab; picket run --user runner --mode audit &
    until test -e /run/picket/picket/ready.json; do sleep 0.05; done; kill -KILL $!'
await no_table
reaches tcp other.test 7000

# An audited command keeps the real sudo and Docker, and mounts for the machine.
step 'sudo -n picket exec --mode audit -- sh -ec "docker run --rm box true
    sudo -n mount -t tmpfs tmpfs /media"; mountpoint /media'
guest nft flush ruleset
step "sudo -n picket exec --mode audit -- sudo -n sh -ec '
    nft list ruleset | sed \"$edit\" >dump; grep -q picket_ dump
    nft flush ruleset; nft -f dump'"
fails step 'sudo -n picket exec -- sudo -n true'
