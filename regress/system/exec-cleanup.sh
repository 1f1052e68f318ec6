#!/bin/bash
# At the end leftover processes are killed, and nothing remains.
. regress/harness/system.sh

mount --make-rshared /
mounts=$(cat /proc/self/mountinfo)
guard -- sh -c '
	trap "" TERM HUP
	setsid sleep 600 & echo $! >daemon
	sleep 600 & echo $! >stopped
	kill -STOP $!'
fails alive "$(cat daemon)"
fails alive "$(cat stopped)"
expect "$mounts" "$(cat /proc/self/mountinfo)"
clean
