#!/bin/bash
# A step of the wall clock opens and closes nothing, stalls no timer, and leaves
# the report whole. No namespace has a wall clock of its own, so this runs only
# in boot.sh's guest.
# deadline: 300
. regress/harness/system.sh

grep -qw picket.guest /proc/cmdline || skip 'this needs make test-kernels'

DAY=86400

step_clock() {
	date -s "@$((EPOCHSECONDS + $1))" >/dev/null
}

# On port 80 this takes the name's binding as well as the address's grant.
serves() {
	expect "hello from $1" "$(job curl -sS -H "Host: $1" "http://$2/")"
}

move() {
	unzone ^brief
	zone <<<"brief.wild.test 1 A $1"
}

has_moved() {
	[ "$(job lookup brief.wild.test)" = "$1" ]
}

was_retried() {
	[ "$(queries "$1")" -ge 2 ]
}

far_start
web_start lasting.wild.test
zone <<EOF
lasting.wild.test 300 A $ALLOWED4
after.wild.test 60 A $ALLOWED4
*.dead.test silent
EOF
move 198.18.0.1
guard_start --allow '*.wild.test:7000' --allow '*.wild.test:80' \
    --allow '*.dead.test:7000' --wildcard-budget 100
expect $ALLOWED4 "$(job lookup lasting.wild.test)"
has_moved 198.18.0.1
blocked tcp $OTHER4 7000

# Forwards, nothing ends early: no grant, cached answer or awaited reply.
zone <<<$'held.wild.test hold\nheld.wild.test 60 A 198.18.0.9'
job lookup held.wild.test >held &
far_got 'dns udp [^ ]+ held.wild.test'
step_clock $DAY
unzone hold
wait $!
expect 198.18.0.9 "$(<held)"
reaches tcp 198.18.0.1 7000
serves lasting.wild.test $ALLOWED4
between 200 300 "$(job ttl lasting.wild.test)"
expect 1 "$(queries lasting.wild.test A)"
blocked tcp $OTHER4 7000

# Back, nothing lasts longer: no grant, cached answer, wait or idle client.
move 198.18.0.2
await has_moved 198.18.0.2
job py '
import stub, wire
idle = stub.tcp()
assert stub.summary(stub.exchange(wire.query("a.dead.test")))[1] == "SERVFAIL"
assert idle.recv(1) == b""' &
await was_retried a.dead.test
step_clock $((-2 * DAY))
wait $!
move 198.18.0.3
await has_moved 198.18.0.3

expect NOERROR "$(job rcode after.wild.test)"
blocked tcp 198.18.0.2 7000
serves lasting.wild.test $ALLOWED4
blocked tcp $OTHER4 7000
guard_stop
step_clock $DAY

conforms report guard.json
report ".result != \"critical\" and row(\"$OTHER4\"; \"blocked\").count == 3"
for format in text markdown html record; do
	matches "$OTHER4" "$(picket report --format $format guard.json)"
done
