#!/bin/bash
# A monitor that cannot go on before it is ready leaves the machine as it was.
. regress/lab/guest/lab.sh

# fault SYSCALL NTH MESSAGE makes that call of the monitor's fail.
fault() {
	fails guest strace -o /dev/null -e "inject=$1:error=EIO:when=$2" \
	    picket run --user runner 2>"$WORK/error"
	matches "$3" "$(<"$WORK/error")"
	await not role_pid '[a-z]+' >/dev/null
	expect "$before" "$(machine_state)"
}

boot
before=$(machine_state)
fault mknodat 1 'cannot create /run/picket/.*/refresh'
fault socketpair 1 socketpair  # for picket-lockdown
fault socketpair 3 socketpair  # for fwd
fault socketpair 12 socketpair # between two roles, with fwd at work

# This fails the dup(2) of the baseline descriptor, which comes after the
# lockdown is complete.
fails guest strace -o /var/log/strace -e trace=dup,renameat \
    -e inject=renameat:error=EIO:when=2 picket run --user runner 2>/dev/null
fault dup "$(sed /^renameat/q $DISK/var/log/strace | grep -c ^dup)" \
    'cannot copy a descriptor'

# A helper that cannot be started does not undo what its parent has done.
chmod -x $DISK/usr/local/libexec/picket/picket-sandboxd
run_start --sandbox
await not role_pid lockdown >/dev/null
fails step 'sudo -n true'
fails step 'touch /usr/share/perl5/new'
