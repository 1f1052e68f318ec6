#!/bin/bash
# How soon and how often names are answered.
. regress/bench/lib/bench.sh

row exact 'First answer, exact name (ms)' dnsmasq/picket
row eight 'First answer, 8 new addresses (ms)' dnsmasq/picket
row burst 'First answers, 64 new names at once (ms)' dnsmasq/picket
row single 'First answer, wildcard name (ms)' dnsmasq/picket
row repeat 'Repeated answer (ms)' dnsmasq/picket
row repeats 'Repeated answers (1,000/s)' picket/dnsmasq
row refusals 'Refusals (1,000/s)' picket/dnsmasq

names exact 32 1
names eight 50 8
names burst $((5 * 64)) 1
names single 100 1
refused_names 256
allow_exact exact
allow_wildcard eight burst single
for _ in $(seq 30); do
	cat exact.names
done >repeat.names

measure() {
	contender_start
	sample exact inside bench-load latency exact.names 1
	sample single inside bench-load latency single.names 1
	sample eight inside bench-load latency eight.names 1
	sample burst inside bench-load latency burst.names 64
	sample repeat inside bench-load latency repeat.names 1
	sample repeats inside bench-load rate exact.names
	sample refusals inside bench-load rate refused.names
	contender_stop
}

rounds measure
