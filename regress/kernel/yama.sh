#!/bin/bash
# Yama and core dumps, whose sysctls have no namespace. So this test boots
# Debian's Linux 6.1 under QEMU. A copy of sleep(1) plays the Worker.
# deadline: 400
set -eu -o pipefail

[ "${1-}" = inside ] || exec bash regress/kernel/boot.sh \
    "$(dpkg --print-architecture)" env "BUILD=${BUILD:-build}" bash "$0" inside
grep -qw picket.guest /proc/cmdline || exit 1
. regress/harness/assert.sh

PATIENCE=120
SCOPE=/proc/sys/kernel/yama/ptrace_scope
JOB=(setpriv --reuid 4242 --regid 4242 --clear-groups)
PATH=$PWD/$BUILD/bin:$PATH

# The guest's root is an overlay, so this changes nothing outside it.
rm -rf /usr/bin/{sudo*,docker*,containerd*} /etc/{sudoers*,resolv.conf}
echo 'nameserver 192.0.2.1' >/etc/resolv.conf
ip link set lo up
install -d -o 4242 /tmp/work /tmp/bin
cp /bin/sleep /tmp/bin/Runner.Worker
cd /tmp/work

# start PROGRAM runs it as the job, and sets "pid".
start() {
	"${JOB[@]}" "$1" 600 &>/dev/null &
	pid=$!
	await grep -qx "${1##*/}" /proc/$pid/comm
}

can_read() {
	"${JOB[@]}" sh -c ": </proc/$1/mem" 2>/dev/null
}

# The job raises the process's limit and aborts it. Succeeds if it leaves a core.
dumps_core() {
	rm -f core
	"${JOB[@]}" prlimit --core=unlimited --pid "$pid" 2>/dev/null || :
	"${JOB[@]}" sh -c "kill -ABRT $pid"
	exits 134 wait "$pid" 2>/dev/null
	test -s core
}

guard() {
	picket run --user 4242 --id "$1" &>/tmp/log &
	guard=$!
	REPORT=/run/picket/$1/report.json
	await started "$1"
	test -e "/run/picket/$1/ready.json" || fail "$(</tmp/log)"
}

started() {
	test -e "/run/picket/$1/ready.json" || ! kill -0 $guard
}

state_is() {
	grep -q "\"runner_memory\": *\"$1\"" "$REPORT"
}

# A reboot would take too long.
remove_guard() {
	kill $guard
	wait $guard || :
	await not pgrep picket >/dev/null
	nft flush ruleset
	umount /etc/resolv.conf
	rm -rf /run/picket/*lock
}

expect 0 "$(<$SCOPE)"
start /tmp/bin/Runner.Worker
can_read $pid
dumps_core

# A failed start puts the scope back.
mv /tmp/bin/Runner.Worker /tmp/bin/spare
runnerd=$(dirname "$(type -P picket)")/../libexec/picket/picket-runnerd
mount --bind /tmp/bin/spare "$runnerd"
exits 1 picket run --user 4242 2>/tmp/log
matches 'picket-runnerd has exited' "$(</tmp/log)"
expect 0 "$(<$SCOPE)"
umount "$runnerd"
mv /tmp/bin/spare /tmp/bin/Runner.Worker

start /tmp/bin/Runner.Worker
guard first
expect 1 "$(<$SCOPE)"
state_is closed_verified
not can_read $pid
not dumps_core

# A core_pattern with a pipe ignores limits, and gets no dump either.
echo 1 >/proc/sys/kernel/core_pipe_limit
echo '|/bin/dd of=/tmp/work/core' >/proc/sys/kernel/core_pattern
start /tmp/bin/Runner.Worker
await not "${JOB[@]}" test -r /proc/$pid/fd
not dumps_core
start /bin/sleep
dumps_core
echo core >/proc/sys/kernel/core_pattern

# The job's own program is closed to its siblings only, and leaves a core.
start /bin/sleep
not can_read $pid
dumps_core
# shellcheck disable=SC2016
"${JOB[@]}" sh -c 'sleep 1 & : </proc/$!/mem'

echo 0 >$SCOPE
await state_is critical_drift
remove_guard

# A stricter scope stays. At 3 not even root can trace, so a limit is set.
echo 3 >$SCOPE
start /tmp/bin/Runner.Worker
guard second
expect 3 "$(<$SCOPE)"
state_is closed_verified
not dumps_core
