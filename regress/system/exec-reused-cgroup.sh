#!/bin/bash
# The command starts, in its own cgroup, where clone3 cannot put it there.
. regress/harness/system.sh

far_start

# check WRAPPER... runs Picket under the wrapper, and checks the guarded
# command.
check() {
	"$@" picket exec --allow allowed.test:7000 -- sh -c \
	    "cat /proc/self/cgroup; dial-glibc allowed.test 7000 hello &&
	    ! dial-glibc $OTHER4 7000 secret" >out
	grep -q '^0::/picket-' out
	clean
}

# Many kernels then kill a child that is born in another cgroup.
in_killed_cgroup() (
	mkdir $CGROUPS/killed
	echo 1 >$CGROUPS/killed/cgroup.kill
	echo $BASHPID >$CGROUPS/killed/cgroup.procs
	"$@"
)

# clone3 fails here as it does under RestrictNamespaces in systemd.
without_clone3() {
	python3 -c '
import ctypes, errno, os, sys
ALLOW, FAIL, CLONE3 = 0x7fff0000, 0x50000, 435
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
assert seccomp.seccomp_rule_add(rules, FAIL | errno.ENOSYS, CLONE3, 0) == 0
assert seccomp.seccomp_load(rules) == 0
os.execvp(sys.argv[1], sys.argv[1:])' "$@"
}

check in_killed_cgroup
check without_clone3
far_got 'tcp [^ ]+ 7000 hello'
far_never $OTHER4
