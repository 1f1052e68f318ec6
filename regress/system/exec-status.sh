#!/bin/bash
# Picket exits with the command's status.
. regress/harness/system.sh

for status in 0 1 42 255; do
	exits $status guard -- sh -c "exit $status"
done
exits 137 guard -- sh -c 'kill -KILL $$'
PATH=$STAGE/bin:/usr/bin exits 127 guard -- no-such-program 2>log
matches no-such-program "$(cat log)"
exits 126 guard -- /etc/passwd
clean
