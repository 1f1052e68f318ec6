#!/bin/bash
# A step cannot read the memory of GitHub's own Listener and Worker, and can
# still debug its own programs.
# deadline: 180
. regress/lab/action/lib.sh
# shellcheck source=regress/lab/guest/memory.sh
. "$LAB/memory.sh"

# The guest shares this machine's kernel, and cannot change its Yama.
CLOSED=yama_missing
! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope || CLOSED=closed_verified

github_start
boot
workflow_start <<<'steps: [run: serve-steps, run: echo still-running]'
listener=$(guest pgrep -x Runner.Listener)
worker=$(guest pgrep -x Runner.Worker)
is_open Runner.Listener
is_open Runner.Worker

# A start that fails afterwards opens everything again.
before=$(machine_state)
fails guest strace -o /dev/null -P .ready.json -e inject=renameat:error=EIO \
    picket run --user runner --profile github 2>"$WORK/error"
matches 'cannot write ready.json' "$(<"$WORK/error")"
lacks 'could not restore' "$(<"$WORK/error")"
expect "$before" "$(machine_state)"
is_open Runner.Listener
is_open Runner.Worker

# A Worker that is being traced already cannot be closed.
guest systemd-run -q -u tracer strace -o /dev/null -p "$worker"
await guest grep -q 'TracerPid:.[1-9]' "/proc/$worker/status"
refused "cannot close the memory of Runner.Worker .PID $worker." --profile github
guest systemctl stop tracer

# A change that only claims to have worked is caught as the job's user.
runnerd=/usr/local/libexec/picket/picket-runnerd
mv $DISK$runnerd{,.real}
install /dev/stdin $DISK$runnerd <<-EOF
	#!/bin/bash
	exec strace -DD -o /dev/null -e inject=fchownat,?chmod,fchmodat:retval=0:syscall=getpid $runnerd.real
EOF
refused 'runner can still open clr-debug-pipe-.* of Runner.Listener' \
    --profile github
mv $DISK$runnerd{.real,}

# The Listener's pipes are missing at the start, and their names are still taken.
step "rm /tmp/clr-debug-pipe-$listener-*"
run_start --profile github-hosted
is_closed Runner.Listener
is_closed Runner.Worker
fails step ": </proc/$worker/mem"
fails step "timeout 10 strace -e none -p $worker"
fails step "$RUNNER/bin/createdump -f /tmp/dump $worker" >/dev/null
fails step "chmod 600 /tmp/dotnet-diagnostic-$worker-*"

# A signal makes the runtime open its pipe anew, which gains the job nothing.
step "kill -STOP $worker; sleep 0.2; kill -CONT $worker; sleep 1.5"
is_closed Runner.Worker

# The job cannot change the code that the Worker runs.
fails step ": >>$RUNNER/bin/libcoreclr.so"
fails step "mv $RUNNER/bin $RUNNER/old"
matches busy "$(fails step "mv $RUNNER $RUNNER.old" 2>&1)"
step "touch $RUNNER/file && mv $RUNNER/file $WORKSPACE"

# The job's own tools work, even on a program with the runner's name.
step 'strace -o /dev/null true; ulimit -c unlimited'
matches 'exited normally' "$(step 'gdb -batch -ex run /bin/true 2>&1')"
step "mkdir /tmp/own; cp -r $RUNNER/bin /tmp/own
    sleep 60 | /tmp/own/bin/Runner.Listener configure" >/dev/null 2>&1 &
await guest pgrep -f '^/tmp/own/bin/Runner.Listener' >/dev/null
await has_endpoints Runner.Listener
sleep 1 # two passes of picket-runnerd
is_open Runner.Listener

# So does one that a step has left in the background, with no Worker above it.
step 'mkdir built; cp /bin/sleep built/Runner.Worker
    built/Runner.Worker 120 &>/dev/null </dev/null &
    echo $! >built/pid'
sleep 1
step 'ls /proc/$(<built/pid)/fd >/dev/null; touch built/new; mv built moved'

# picket-runnerd has a filter, and lacks capabilities such as CAP_DAC_OVERRIDE.
expect 2 "$(proc_status "$(role_pid runnerd)" Seccomp)"
expect 0 $((0x$(proc_status "$(role_pid runnerd)" CapPrm) & ~0x12800cd))

echo >$GUEST/run/picket/lab/refresh
reported '.updated - .started > 6000'
report ".controls.runner_memory == \"$CLOSED\" and .findings == [] and
    .controls.protection_available"
for format in text markdown html; do
	matches 'memory closed' "$(guest picket report --format $format)"
done

# A merge keeps the worst state, and a report of 0.1.0 has none.
cp "$WORK/$GUARD.json" closed.json
jq '.controls.runner_memory = "open"' closed.json >open.json
picket report --format json open.json closed.json >merged.json
GUARD=merged report '.controls.runner_memory == "open"'
jq 'del(.controls.runner_memory)' closed.json >old.json
picket report --format json closed.json old.json >merged.json
GUARD=merged report '.controls.runner_memory == "open"'
conforms report closed.json
lacks runner_memory "$(picket report --format record closed.json)"
lacks '^ +Runner ' "$(picket report $SOURCE/regress/reports/0.1.0.json)"

# Only root can open an endpoint again, and that is drift.
guest sh -c "chown runner /tmp/dotnet-diagnostic-$listener-*"
reported '.controls.runner_memory == "critical_drift" and
    .warnings.critical_codes == ["runner_memory_drift"]'

# So is a rename of the Worker's directory from another mount namespace.
move() {
	guest unshare -m sh -c "umount -l /run $1 && mv $1 $2"
}
move $RUNNER/bin $RUNNER/old
reported 'any(.findings[]; .detail | test("the directory of Runner.Worker"))'
move $RUNNER/old $RUNNER/bin

workflow_end
logged '^still-running'
