#!/bin/bash
# The command cannot create a socket of a family that the firewall does not see.
. regress/harness/system.sh

# This kernel may lack those families, so a seccomp filter of the test imitates
# one that has them all. EDOM means that the call passed the filter of Picket.
cat >family.c <<'END'
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
int main(int argc, char **argv) {
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int (*make)() = argv[1][0] == 'p' ? (int (*)())socketpair : socket, fds[2];
	if (strcmp(argv[1], "under") != 0) {
		make(atoi(argv[2]), SOCK_PACKET, atoi(argv[3]), fds);
		return errno != EDOM;
	}
	for (int i = 0; i < 2; i++)
		seccomp_rule_add(filter, SCMP_ACT_ERRNO(EDOM), i ? SCMP_SYS(socket) :
		    SCMP_SYS(socketpair), 1, SCMP_A1(SCMP_CMP_EQ, SOCK_PACKET));
	return seccomp_load(filter) || execvp(argv[2], &argv[2]);
}
END
cc family.c -o family -lseccomp

cat >try.sh <<'END'
for how in 'socket 1 0' 'pair 1 0' 'socket 2 6' 'socket 10 6' 'socket 17 256' \
    'socket 21 0' 'socket 33 0' 'socket 40 0' 'socket 30 0' 'pair 30 0' \
    'socket 43 0' 'socket 2 256' 'socket 10 256'; do
	! ./family $how || echo "$how"
done
END
expect 13 "$(./family under sh try.sh | wc -l)"
expect 'socket 1 0,pair 1 0,socket 2 6,socket 10 6,socket 17 256' \
    "$(./family under picket exec -- sh try.sh | paste -sd ,)"
