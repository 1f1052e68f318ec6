#!/bin/bash
# What the firewall costs a new connection, with few grants and with many.
. regress/bench/lib/bench.sh

row few 'TCP connections, 10 grants (1,000/s)' picket/dnsmasq
row many 'TCP connections, 10,000 grants (1,000/s)' picket/dnsmasq
row flat 'TCP connections, 10,000 grants over 10'
row docker 'TCP connections, on a machine with Docker (1,000/s)' picket/dnsmasq

serve_tcp
names few 9 1
names many 999 10
allow_wildcard few many

connects() {
	inside "${CLIENT_END[@]}" bench-load connects "$SERVER" "$PORT"
}

# at_grants GROUP TOTAL: looks the group up, and then measures.
at_grants() {
	look_up "$1"
	expect_grants "$2"
	sample "$1" connects
}

measure() {
	contender_start
	reach_server
	# Every later connection finds conntrack in the same state.
	connects >/dev/null
	at_grants few 10
	few=$FIGURE
	at_grants many 10000
	sample flat calculate "$FIGURE / $few"
	beside_docker sample docker connects
	contender_stop
}

rounds measure
