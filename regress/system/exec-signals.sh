#!/bin/bash
# A signal to Picket reaches the command, which decides what happens.
. regress/harness/system.sh

for signal in HUP INT QUIT TERM USR1 USR2; do
	rm -f ready
	env --default-signal picket exec -- sh -c \
	    "trap 'exit 42' $signal; sleep 600 & touch ready; wait" &
	await test -e ready
	kill -$signal $!
	exits 42 wait $!
	clean
done
guard_start
kill -TERM "$(guard_pid)"
exits 143 guard_wait
report '.scope == "command"'
clean
