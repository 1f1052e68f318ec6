#!/bin/bash
# The probe can inspect any process but cannot act on one. It has only the
# user's permissions on files.
. regress/harness/system.sh

# The command starts without waiting for the probe, so the test waits for it.
start() {
	guard_start
	await role_pid probe >/dev/null
	pid=$(role_pid probe)
	await grep -q '^Seccomp:.2' "/proc/$pid/status"
}
start
expect "65524 65524 65524 $(id -u "$ACCOUNT")" "$(proc_status "$pid" Uid)"
expect '65524 65524 65524 65524' "$(proc_status "$pid" Gid)"
expect 0000000000080000 "$(proc_status "$pid" CapPrm)" # CAP_SYS_PTRACE
fails as_user kill -0 "$pid"
expect 1 "$(proc_status "$pid" NoNewPrivs)"
kill -KILL "$pid"
exits 125 guard_wait
matches probe "$(guard_log)"
clean

[ "$(uname -m)" = x86_64 ] || skip 'inject.c knows only x86-64'
# An argument of -1 makes that openat one for writing.
for call in ptrace process_vm_readv process_vm_writev pidfd_getfd creat \
    openat execve socket kill; do
	start
	expect survived "$(inject "$pid" close)"
	expect "$call killed by SIGSYS" "$call $(inject "$pid" $call)"
	exits 125 guard_wait
done
