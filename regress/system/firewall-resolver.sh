#!/bin/bash
# The resolver's uid reaches port 53 of the upstream, and nothing else.
. regress/harness/system.sh

far_start
guard_start --allow $ALLOWED4:7000
as_resolver() {
	in_cgroup setpriv --reuid 65520 --regid 65520 --clear-groups "$@"
}
expect $OTHER4 "$(as_resolver dig +short @$UPSTREAM4 other.test)"
fails as_resolver dig +tries=1 +tcp @$THIRD4 other.test
for address in $UPSTREAM4 $ALLOWED4 $OTHER6; do
	fails as_resolver dial-glibc "$address" 7000 secret
done
far_never "$THIRD4|7000"
