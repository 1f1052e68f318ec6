#!/bin/bash
# A process that reuses the dead Worker's pid, and runs its executable, is not
# treated as the Worker.
. regress/lab/guest/storage.sh
. regress/lab/guest/lab.sh

far_start
profile_zone
boot
run_start --profile github-hosted
worker_resolves 1
# shellcheck disable=SC2016
pid=$(step 'echo $PPID')
guest systemctl stop hosted-compute-agent.service

# Runs its arguments as the runner, with that pid: clone3(2) and set_tid.
reborn() {
	guest python3 -c '
import ctypes, os, sys
pid = ctypes.c_int(int(sys.argv[1]))
args = (ctypes.c_uint64 * 11)(0, 0, 0, 0, 17, 0, 0, 0, ctypes.addressof(pid), 1)
child = ctypes.CDLL(None).syscall(435, args, ctypes.sizeof(args))
if child == 0:
    os.execvp("setpriv", ["setpriv", "--reuid", "runner", *sys.argv[2:]])
assert child == pid.value
sys.exit(os.wait()[1] != 0)' "$pid" "$@"
}
file=/home/runner/actions-runner/cached/bin/Runner.Worker
resolves 19 reborn $file
not resolves 1 reborn $file

# A restarted probe does not mistake a new Worker for the original one.
guest systemctl start hosted-compute-agent.service
await test -S $STEPS
kill -KILL "$(role_pid probe)"
eventually '.warnings.critical_codes == ["probe_died"]'
worker_resolves 19
not worker_resolves 1
