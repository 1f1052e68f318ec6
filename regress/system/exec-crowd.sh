#!/bin/bash
# Guards that start and end at the same time never clean each other up as stale.
. regress/harness/system.sh

far_start
for n in {1..12}; do
	GUARD=n$n guard --allow allowed.test:7000 -- sh -c \
	    "dial-glibc allowed.test 7000 n$n && ! dial-glibc $OTHER4 7000 n$n" &
	pids+=($!)
done
for pid in "${pids[@]}"; do
	wait "$pid"
done
expect 12 "$(far_log | grep -c '^tcp ')"
far_never $OTHER4
clean
