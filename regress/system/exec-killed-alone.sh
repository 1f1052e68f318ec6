#!/bin/bash
# Whichever of picket and its monitor is killed, nothing gets out.
. regress/harness/system.sh

far_start
for victim in guard_pid 'role_pid monitor'; do
	rm -f tried
	guard_start
	job bash -c "while sleep 0.01; do
		echo secret >/dev/udp/$OTHER4/7000; : >tried; done 2>/dev/null &"
	await test -e tried
	kill -KILL "$($victim)"
	guard_wait && fail 'Picket reported success'
	await not role_pid '[a-z]+'
	guard -- true
	fails alive "$(job_pid)"
	clean
done
far_never $OTHER4
