#!/bin/bash
# The traffic of the machine's own services stays blocked, is listed separately,
# and is no violation. What the job or a daemon does for the job still is one.
# deadline: 180
. regress/lab/guest/timer.sh
. regress/lab/guest/lab.sh

install_timer news
install_timer fetch User=_apt
install_timer dynamic DynamicUser=yes
install_timer own User=runner
far_start
web_start allowed.test
boot
run_start --allow allowed.test --allow allowed.test:7000
rm guard.json

# Every attempt of a short-lived service is proved, and not only the first.
elapse news "for i in 1 2 3; do dig news.test; curl $OTHER4:7000; done
    bash -c 'echo ntp >/dev/udp/$OTHER4/7001'; dig @198.51.100.8 diverted.test
    curl -k --connect-to ::allowed.test: https://tenant.test
    curl -k https://allowed.test/from-service"
elapse fetch 'curl http://mirror.test'
elapse dynamic 'curl http://firmware.test'
by_service news.service news.test
by_service news.service $OTHER4
by_service news.service diverted.test
by_service news.service tenant.test
by_service fetch.service mirror.test
by_service dynamic.service firmware.test
report '.violations == 0 and .result == "healthy" and
    ([.system_services[] | {(.destination): .count}] | add |
    ."news.test" == 3 and ."198.51.100.20" == 4) and
    all(.system_services[]; .decision == "blocked" and (has("allow") | not))'
far_got '.* GET /from-service'
far_never "news.test|mirror.test|packet [a-z]+ $OTHER4"
conforms report guard.json
conforms event $GUEST/run/picket/lab/events.jsonl
matches '"system_service","service":"news.service"' \
    "$(cat $GUEST/run/picket/lab/events.jsonl)"

matches 'stayed within the policy' "$(picket report guard.json)"
for format in text markdown html; do
	page=$(picket report --format $format guard.json)
	matches '[Ss]ystem services' "$page"
	matches 'news\.service' "$page"
	lacks 'to allow: |mirror\.test:' "$page"
done
for format in annotations allowlist record; do
	lacks 'news|mirror' "$(picket report --format $format guard.json)"
done
picket report --format json guard.json guard.json >merged.json
GUARD=merged report '.violations == 0 and [.system_services[] |
    select(.destination == "news.test") | .count] == [6]'

# A service is proved even if it has ended before the probe could look at it.
freeze "$(role_pid probe)" "$(role_pid auditd)"
elapse news 'curl http://missed.test; curl 198.51.100.21'
thaw
by_service news.service missed.test
by_service news.service 198.51.100.21
report '.violations == 0'

# If both try one destination, in either order, each attempt is in its own list.
try='dig first.test; curl 198.51.100.22; :'
elapse news "$try"
step "set +e; $try; ${try//first/second}; curl 198.51.100.23; :" &>/dev/null
elapse news 'dig second.test; curl 198.51.100.23'
refresh
report '.violations == 4 and ([.network[], .system_services[] |
    select(.destination | test("first|second|100.23")) | .count] | unique == [1])
    and ([.system_services[].destination] | contains(["first.test",
    "second.test", "198.51.100.22", "198.51.100.23"])) and
    all(.network[] | select(.reason).actors[]; .kind != "root")'

# A service that runs as the job's user, or takes requests from it, is the job's.
elapse own 'curl http://own.test'
by_job own.test
fails step 'resolvectl query asked.test' 2>/dev/null
by_job asked.test

# relay UNIT FAMILY ADDRESS [MODE] starts a daemon that looks up UNIT.test.
relay() {
	daemon "$1" "
s = socket.socket(socket.$2); os.umask(0o777 & ~0o${4:-777})
s.bind($3); s.listen(); os.system('dig $1.test')"
}
relay tcp AF_INET '("127.0.0.1", 3128)'
by_job tcp.test
relay public AF_UNIX '"/run/public.sock"'
by_job public.test
relay private AF_UNIX '"/run/private.sock"' 600
by_service private.service private.test

# A socket may have started a template's instance for a request of the job's.
for unit in plain each@1; do
	guest systemd-run -q --wait -u $unit --slice system dig "${unit%@1}.test"
done
by_service plain.service plain.test
by_job each.test

# Root's process in the runner's own unit is the job's.
guest sh -c 'echo $$ >/sys/fs/cgroup/system.slice/hosted-compute-agent.service/cgroup.procs
    dig agent.test' >/dev/null
by_job agent.test

# cron is the machine's, until the job gives it a crontab.
in_cron() {
	guest sh -c "echo \$\$ >/sys/fs/cgroup/system.slice/cron.service/cgroup.procs
	    $1" >/dev/null
}
in_cron 'dig daily.test'
by_service cron.service daily.test
in_cron 'setpriv --reuid runner dig crontab.test'
by_job crontab.test
step 'echo "0 0 1 1 * true" | crontab -'
sleep 0.3 # a proof serves for 250 ms
in_cron 'dig mail.test'
by_job mail.test
