#!/bin/bash
# What the firewall costs an open connection.
. regress/bench/lib/bench.sh

row bulk 'Bulk transfer (Gbit/s)' 'picket/direct >= 0.97'

serve_tcp

measure() {
	contender_start
	reach_server
	sample bulk inside bench-load bulk "$SERVER" "$PORT"
	contender_stop
}

rounds measure
