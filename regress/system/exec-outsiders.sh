#!/bin/bash
# The command cannot take over its user's unguarded processes, or stop Picket.
. regress/harness/system.sh

setpriv --reuid $ACCOUNT_ID --regid $ACCOUNT_ID --clear-groups sleep 600 &
outsider=$!
await grep -qx sleep /proc/$outsider/comm
as_user head -c 0 /proc/$outsider/environ

guard_start
fails job head -c 1 /proc/$outsider/environ
fails job sh -c ": >/proc/$outsider/mem"
for pid in "$(guard_pid)" $(role_pid '[a-z]+'); do
	fails job kill -KILL "$pid"
done
guard_stop
