#!/bin/bash
# Landlock ABI 2 cannot refuse truncation, and a kernel may lack a feature that
# a rule needs. A shim makes this kernel look like either to Picket.
. regress/harness/fence.sh

cat >shim.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
long syscall(long n, long a, long b, long c, long d, long e, long f) {
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	if (n == SYS_landlock_create_ruleset && (int)c == 1) return 2;
	if (n == SYS_seccomp && (b & 8) && c && getenv("BUSY")) return errno = EBUSY, -1;
	return real(n, a, b, c, d, e, f);
}
long process_vm_readv(long a, long b, long c, long d, long e, long f) {
	if (getenv("YAMA")) return errno = EPERM, -1;
	return syscall(SYS_process_vm_readv, a, b, c, d, e, f);
}
END
cc -shared -fPIC shim.c -o shim.so
mkdir ro rw
echo text | tee ro/file rw/file >/dev/null
policy 'allow read ./**' 'allow write ./rw/**'
export LD_PRELOAD=$WORK/shim.so

denied "python3 -c 'import os; os.truncate(\"ro/file\", 0)'"
denied "python3 -c 'import os; os.open(\"ro/file\", os.O_TRUNC)'"
denied "python3 -c 'import os; os.open(\"ro/file\", os.O_TRUNC | 3)'"
denied ': >ro/file'
fenced "python3 -c 'import os; os.truncate(\"rw/file\", 2)'"
expect 'text te' "$(cat ro/file rw/file | paste -sd ' ')"

matches 'p.fence:1: cannot be enforced' \
    "$(BUSY=1 exits 125 fenced ': >rw/started' 2>&1)"
matches 'p.fence:1: cannot be enforced: kernel.yama.ptrace_scope' \
    "$(YAMA=1 exits 125 fenced ': >rw/started' 2>&1)"
[ ! -e rw/started ]

# An old Landlock also cannot keep the command from an abstract socket.
socat ABSTRACT-LISTEN:/tmp/dbus-mock /dev/null &
await grep -q dbus-mock /proc/net/unix
matches 'abstract socket @/tmp/dbus-mock' "$(exits 125 fenced true 2>&1)"
clean
