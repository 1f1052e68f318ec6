#!/bin/bash
# An image with picket.service enabled guards its first job, and runs none if
# Picket cannot start.
# deadline: 120
. regress/lab/guest/lab.sh

RUNNER=$DISK/etc/systemd/system/hosted-compute-agent.service

configure() {
	install -D -m 644 /dev/stdin "$DISK/etc/picket/$1"
}

far_start
boot
expect 'disabled inactive' \
    "$(guest systemctl show -P UnitFileState -P ActiveState picket | sort | xargs)"
guest systemd-analyze verify --man=no picket.service

# These are the steps of docs/runner.md.
guest systemctl -q enable picket
install -D -m 644 /dev/stdin $RUNNER.d/picket.conf <<-EOF
	[Unit]
	Requires=picket.service
	After=picket.service
EOF
power_off
power_on
expect 'failed inactive' \
    "$(fails guest systemctl is-active picket hosted-compute-agent | xargs)"
matches /etc/picket/config.json "$(guest journalctl -u picket)"

configure config.json <<-EOF
	{"schema_version": 1, "mode": "block", "invocation_id": "image",
	 "allowlist": [{"destination_type": "hostname",
	   "destination": "allowed.test", "protocol": "tcp", "port": 7000}]}
EOF
chown 1001 $DISK/etc/picket/config.json
fails guest picket run --config /etc/picket/config.json 2>"$WORK/error"
matches 'config.json.*root' "$(<"$WORK/error")"
chown 0 $DISK/etc/picket/config.json
exits 2 guest env SUDO_UID=1001 SUDO_GID=1001 picket run 2>"$WORK/error"
matches --user "$(<"$WORK/error")"
power_off
boot
ln -s $GUEST/run/picket/image/report.json "$WORK/$GUARD.json"
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
fails step 'sudo -n true'
fails step 'docker version'
fails step 'systemctl --no-ask-password stop picket'
reported "row(\"$OTHER4\"; \"blocked\") and .controls.protection_available"
hook=/usr/local/libexec/picket/job-completed.sh
matches "$OTHER4" "$(step $hook GITHUB_STEP_SUMMARY=/tmp/summary)"
matches "$OTHER4" "$(<$GUEST/tmp/summary)"
main=$(guest systemctl show -P MainPID picket)
expect "$(guest readlink /proc/1/ns/mnt)" "$(guest readlink "/proc/$main/ns/mnt")"

# The service also works with options instead of JSON, and with a short watchdog
# timeout.
configure allowlist <<<other.test:7000
configure environment \
    <<<'PICKET_OPTIONS=--user runner --id image --allowlist /etc/picket/allowlist'
install -D -m 644 /dev/stdin $DISK/etc/systemd/system/picket.service.d/a.conf \
    <<<$'[Service]\nWatchdogSec=3\nWatchdogSignal=KILL'
power_off
boot
reaches tcp other.test 7000
reported '.updated - .started > 4000'
guest systemctl -q is-active picket
guest systemctl kill --kill-whom=main -s STOP picket
await guest systemctl -q is-failed picket
expect watchdog "$(guest systemctl show -P Result picket)"
blocked tcp $ALLOWED4 7000
fails step 'sudo -n true'
