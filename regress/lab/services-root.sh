#!/bin/bash
# A job with sudo can start any unit. A service is then the machine's only if it
# is older than the guard, or a timer that is older has started it.
# deadline: 180
. regress/lab/guest/timer.sh
. regress/lab/guest/lab.sh

install_timer news
install_timer daily
printf '%s\n' '[Timer]' 'OnCalendar=*:*:*' AccuracySec=1us Persistent=yes \
    >$DISK/usr/lib/systemd/system/daily.timer
far_start
web_start other.test
boot
daemon agent 'signal.signal(signal.SIGUSR1, lambda *_: os.system(
    "dig agent.test; touch /srv/agent.done"))'
run_start --mode audit
rm guard.json

# The timer's port is not suggested, even for a name that the job used too.
elapse news 'curl http://other.test/timer; curl other.test:8080; dig news.test'
far_got '.* GET /timer'
by_service news.service other.test
guest systemctl kill -s USR1 --kill-whom=main agent
await test -e $DISK/srv/agent.done
by_service agent.service agent.test
report '.violations == 0 and .suggested_allowlist == []'
step 'curl -ks https://other.test' >/dev/null
refresh
expect other.test "$(entries)"
lacks news "$(cat list)"

# The stamp of a persistent timer proves a run that the probe did not see.
echo 'dig stamped.test; systemctl stop daily.timer' >$DISK/srv/daily.sh
freeze "$(role_pid probe)" "$(role_pid auditd)"
guest systemctl start daily.timer
await has_ended daily
thaw
by_service daily.service stamped.test

step 'sudo dig sudo.test' >/dev/null
by_job sudo.test
step 'sudo systemd-run -q --wait dig transient.test'
by_job transient.test
step 'sudo systemd-run -q --on-active=1ms --timer-property=AccuracySec=1us \
    sh -c "dig new-timer.test; touch /srv/new.done"'
await test -e $DISK/srv/new.done
by_job new-timer.test
for unit in news daily; do
	step "echo dig by-hand-$unit.test | sudo tee /srv/$unit.sh
	    sudo systemctl start $unit.service" >/dev/null
	by_job by-hand-$unit.test
done
fails step 'docker pull registry.test/image' 2>/dev/null
by_job registry.test
