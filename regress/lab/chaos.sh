#!/bin/bash
# However the roles of "picket run" are killed or stopped under load, nothing
# forbidden gets out, and the run is not healthy. ROUNDS counts the signals.
# Each run has a mount namespace of its own on the lab's disk, which is not
# booted.
. regress/lab/guest/lab.sh

ROLES=(resolver fwd dnsd auditd flowd probe)
SIGNALS=(KILL STOP)
FILES=$DISK/run/picket/chaos

# launch CGROUP COMMAND... runs it in the background, in a new cgroup.
launch() {
	mkdir "$CGROUPS/$1"
	(
		echo $BASHPID >"$CGROUPS/$1/cgroup.procs"
		exec "${@:2}"
	) &
}

start() {
	launch machine unshare --mount chroot $DISK /usr/local/bin/picket run \
	    --user 5555 --id chaos --allow=allowed.test:{80,7000} 2>"$STATE/run.log"
	monitor=$!
}

ready_or_dead() {
	[ -e $FILES/ready.json ] || ! alive "$monitor"
}

# signal_role ROLE kills or stops the role. It fails if the role is not running,
# as after its last restart.
signal_role() {
	local pid

	pid=$(role_pid "$1") &&
	    kill "-${SIGNALS[RANDOM % 2]}" "$pid" 2>/dev/null || return
	signals=$((signals + 1))
}

# A role that dies before the guard is ready fails the start, and that is undone.
signal_early() {
	await signal_role "${ROLES[RANDOM % ${#ROLES[@]}]}"
	await ready_or_dead
	[ ! -e $FILES/ready.json ] || return 0
	exits 1 wait "$monitor"
	expect '' "$(tables)"
	return 1
}

# One role gets most of the signals, so that some roles use up their restarts.
signal_often() {
	local n role favourite=${ROLES[RANDOM % ${#ROLES[@]}]}

	await signal_role "$favourite"
	for ((n = RANDOM % 8; n > 0; n--)); do
		sleep $((RANDOM % 50))e-3
		role=${ROLES[RANDOM % ${#ROLES[@]}]}
		((RANDOM % 2)) || role=$favourite
		signal_role "$role" || :
	done
}

is_critical() {
	chroot $DISK /usr/local/bin/picket report --format json >guard.json
	report_says '.result == "critical"'
}

# Each round has a secret of its own: the last one's sockets may still send.
under_load() {
	launch load bash "$HARNESS/load.sh" "secret$runs.test" $OTHER4 $OTHER6
	disown
	far_got "tcp $ALLOWED4 7000|tcp $ALLOWED6 7000"
	"$@"
	sleep $((RANDOM % 50))e-3
	remove_cgroup $CGROUPS/load
	await is_critical
	far_never "secret$runs.test|$OTHER4|$OTHER6"
	expect picket "$(tables)"
}

kill_monitor() {
	kill -KILL "$monitor"
	signals=$((signals + 1))
}

reboot_machine() {
	remove_cgroup $CGROUPS/machine
	wait "$monitor" || :
	nft flush ruleset
	conntrack -F 2>/dev/null
	rm -rf $DISK/run/picket
	: >"$STATE/far.log"
}

far_start
web_start allowed.test
rm -r $DISK/usr/bin/{sudo*,docker*,containerd*} $DISK/etc/{sudoers*,resolv.conf}
cp /etc/resolv.conf $DISK/etc
mount -n -t proc proc $DISK/proc
protect_sysctls $DISK
mount -n --rbind /dev $DISK/dev
RANDOM=${SEED:-1}
for ((runs = signals = 0; signals < ${ROUNDS:-30}; runs++)); do
	start
	if ((runs % 4 != 1)) || signal_early; then
		await test -e $FILES/ready.json
		if ((runs % 16 == 2)); then
			under_load kill_monitor
		else
			under_load signal_often
		fi
	fi
	reboot_machine 2>/dev/null
done
echo "$signals signals in $runs runs"
