#!/bin/bash
# What a guard costs while the job leaves the network alone.
. regress/bench/lib/bench.sh

row idle 'CPU in 30 idle seconds (ms)'

# Both guards have one thread a process.
cpu_ns() {
	contender_proc schedstat |
	    awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

measure() {
	[ "$CONTENDER" != direct ] || return 0
	contender_start
	look_up exact wild refused
	before=$(cpu_ns)
	sleep 30
	after=$(cpu_ns)
	sample idle calculate "($after - $before) / 1e6"
	contender_stop
}

allow_typical
# CPU time varies little with other load, and a round takes a minute.
ROUNDS=1
rounds measure
