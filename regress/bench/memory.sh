#!/bin/bash
# The memory of all of a guard's processes, after some work.
. regress/bench/lib/bench.sh

row memory 'Memory of all processes, PSS (MiB)'

pss_mib() {
	contender_proc smaps_rollup |
	    awk '$1 == "Pss:" { sum += $2 } END { print sum / 1024 }'
}

measure() {
	[ "$CONTENDER" != direct ] || return 0
	contender_start
	look_up exact wild refused
	sample memory pss_mib
	contender_stop
}

allow_typical
rounds measure
