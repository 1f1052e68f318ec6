#!/bin/bash
# A signal at any moment of the start or the shutdown leaves nothing behind.
. regress/harness/system.sh

for delay in {0..40}; do
	picket exec -- true 2>>$STATE/guard.log &
	sleep "$((delay * 5))e-4"
	kill -TERM $! 2>/dev/null || :
	status=0
	wait $! || status=$?
	matches '^(0|143)$' $status
	clean
done
