#!/bin/bash
# No matter when Picket is killed, the command never runs unguarded.
. regress/harness/system.sh

far_start
mkdir $CGROUPS/victim
for delay in {0..40}; do
	(
		echo $BASHPID >$CGROUPS/victim/cgroup.procs
		: >moved
		exec picket exec -- dial-glibc $OTHER4 7000 secret
	) 2>>$STATE/guard.log &
	until [ -e moved ]; do :; done
	sleep "$((delay * 5))e-4"
	echo 1 >$CGROUPS/victim/cgroup.kill
	wait $! || :
	await grep -q 'populated 0' $CGROUPS/victim/cgroup.events
	rm moved
	rmdir $CGROUPS/victim
	mkdir $CGROUPS/victim
done
guard -- true
far_never $OTHER4
clean
