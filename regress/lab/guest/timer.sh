# shellcheck shell=bash
# These helpers give the guest timers, and find their traffic in the report.
# Source this before lab.sh, which changes directory.

# install_timer NAME [SETTING...] installs NAME.service, with those settings,
# and its timer. Call it before the guard starts.
install_timer() {
	local units=$DISK/usr/lib/systemd/system

	printf '%s\n' '[Unit]' StartLimitIntervalSec=0 '[Service]' Type=oneshot \
	    "ExecStart=-/bin/sh /srv/$1.sh" "ExecStopPost=+touch /srv/$1.done" \
	    "${@:2}" >"$units/$1.service"
	printf '%s\n' '[Timer]' OnActiveSec=1ms AccuracySec=1us \
	    RemainAfterElapse=no >"$units/$1.timer"
}

has_ended() {
	[ -e "$DISK/srv/$1.done" ] &&
	    [ ! -e "$CGROUPS/guest/payload/system.slice/$1.service" ]
}

# elapse NAME SCRIPT has the timer elapse, and waits until its service has run
# the script and lost its cgroup.
elapse() {
	echo "$2" >"$DISK/srv/$1.sh"
	guest rm -f "/srv/$1.done"
	guest systemctl restart "$1.timer"
	await has_ended "$1"
}

# Has "report" read a report that includes all that has happened.
refresh() {
	guest picket report --format json >"$WORK/fresh.json"
	mv "$WORK/fresh.json" "$WORK/$GUARD.json"
}

# by_service UNIT DESTINATION asserts that only that service tried it.
by_service() {
	refresh
	report "any(.system_services[]; .service == \"$1\" and .destination == \"$2\")
	    and all(.network[]; .destination != \"$2\")"
}

# by_job DESTINATION asserts that it is a violation, and no service's.
by_job() {
	refresh
	report "any(.network[]; .destination == \"$1\" and .decision != \"allowed\")
	    and all(.system_services[]; .destination != \"$1\") and .violations > 0"
}
