#!/bin/bash
# What the firewall costs an open connection.
. regress/bench/lib/bench.sh

row bulk 'Bulk transfer (Gbit/s)' picket/direct
row docker 'Bulk transfer, on a machine with Docker (Gbit/s)' picket/direct
row link 'Bulk transfer, on a link of 10 Gbit/s (Gbit/s)' picket/direct

serve_tcp

transfer() {
	sample "$1" inside "${CLIENT_END[@]}" bench-load bulk "$SERVER" "$PORT"
}

measure() {
	contender_start
	reach_server
	transfer bulk
	beside_docker transfer docker
	tc qdisc add dev near0 root tbf rate 10gbit burst 1mb limit 16mb
	transfer link
	tc qdisc delete dev near0 root
	contender_stop
}

rounds measure
