#!/bin/bash
# Under picket.service, each later Listener and Worker is closed before its
# first step. Audit mode closes nothing.
# deadline: 240
. regress/lab/action/lib.sh
# shellcheck source=regress/lab/guest/memory.sh
. "$LAB/memory.sh"

UNIT=hosted-compute-agent.service
OWN=/home/runner/tmp

configure() {
	install -D -m 644 /dev/stdin $DISK/etc/picket/environment <<-EOF
		PICKET_OPTIONS=--user runner --profile github-hosted --runner-service $UNIT $*
	EOF
}

# The job's very first step tries the Worker, in that TMPDIR.
first_step_is_refused() {
	workflow_start <<-EOF
		steps:
		  - run: test -z "\$(python3 /usr/lib/lab/routes.py \$PPID $1 2>&1)"
		  - run: serve-steps
	EOF
	is_closed Runner.Worker "$1"
	is_closed Runner.Listener
	fails step ": >>$RUNNER/bin/Runner.Worker.dll"
	fails step "mv $RUNNER/bin $RUNNER/old"
}

printf '%s\n' '[Unit]' {Requires,After}=picket.service \
    >$DISK/etc/systemd/system/$UNIT.d/picket.conf
ln -s $GUEST/run/picket/picket/report.json "$WORK/$GUARD.json"
configure
github_start
boot

# Until its first job, the runner can update itself.
await guest grep -rqs 'Listening for Jobs' $RUNNER/_diag
guest runuser -u runner -- sh -c "cd $RUNNER && mv bin old && mv old bin"

for _ in 1 2; do
	first_step_is_refused /tmp
	workflow_end
done

# This Listener gives its Workers another TMPDIR, which the job owns.
install -d -o 1001 $DISK$OWN
echo "TMPDIR=$OWN" >$DISK$RUNNER/.env
guest systemctl restart $UNIT
first_step_is_refused $OWN
fails step "mv $OWN $OWN.old"
step "touch $OWN/file && mv $OWN/file $WORKSPACE"
workflow_end
rm $DISK$RUNNER/.env
echo >$GUEST/run/picket/picket/refresh
sleep 1
report '.findings == [] and
    (.controls.runner_memory | IN("closed_verified", "yama_missing"))'

# Without picket-runnerd a new runner stays open, and the report says so.
kill -KILL "$(role_pid runnerd)"
guest systemctl restart $UNIT
reported '.controls.runner_memory == "critical_drift" and
    (.findings[0].detail | test("Runner.Listener .* was not closed"))'

configure --mode audit
power_off
boot
workflow_start <<<'steps: [run: serve-steps]'
is_open Runner.Listener
is_open Runner.Worker
step ": >>$RUNNER/bin/Runner.Worker.dll"
workflow_end
report '.controls.runner_memory == "open" and .findings == []'
