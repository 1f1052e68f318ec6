#!/bin/bash
# With fail_on_violation, a job passes although the distribution's own
# apt-daily.service runs during it, and fails if it tries the same mirror itself.
# deadline: 180
. regress/lab/guest/timer.sh
. regress/lab/action/lib.sh

rm -f $DISK/etc/apt/sources.list.d/*
echo 'deb http://mirror.test/debian stable main' >$DISK/etc/apt/sources.list
printf '%s\n' 'APT::Periodic::Update-Package-Lists "always";' \
    'Acquire::Retries "0";' 'Acquire::http::Proxy "DIRECT";' \
    >$DISK/etc/apt/apt.conf.d/99daily

start_job() {
	boot
	workflow_start <<-EOF
		steps:
		  - uses: owner/picket@v1
		    with: {fail_on_violation: true}
		  - run: serve-steps
	EOF
	guest systemctl start apt-daily.service
}

github_start
start_job
workflow_end
logged 'the job stayed within the policy'
logged 'by: apt-daily.service'
lacks '##\[warning\]|to allow' "$LOG"
matches 'System services' "$SUMMARY"
record '.result == "healthy" and all(.network[]; .decision == "allowed")'
far_never mirror.test

power_off
start_job
fails job curl -s http://mirror.test
fails workflow_end
logged 'fail_on_violation is set'
record 'row("mirror.test"; "blocked") | all(.actors[]; .label | contains("http") | not)'
