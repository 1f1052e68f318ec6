#!/bin/bash
# runsc mounts what the launcher checked, even if a link has taken its name since.
. regress/harness/sandbox.sh

# This runsc makes the swap at the worst moment, from outside the launcher's mounts.
mkfifo -m 666 /tmp/checked /tmp/swapped
cc -x c -o $STAGE/libexec/picket/picket-runsc - <<'END'
#include <fcntl.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
	close(open("/tmp/checked", O_WRONLY));
	close(open("/tmp/swapped", O_RDONLY));
	return execv("/usr/bin/runsc", argv);
}
END
chmod 755 $STAGE/libexec/picket/picket-runsc

as_user sh -c 'mkdir kept ../private; touch kept/checked ../private/secret'
printf '%s\n' '[filesystem]' 'deny write ./kept/**' >p.fence
(
	cat /tmp/checked
	mv kept moved
	ln -s $WORK/private kept
	: >/tmp/swapped
) &
box --policy p.fence <<'END'
	test -e moved/checked
	test ! -e kept/secret
END
wait $!
