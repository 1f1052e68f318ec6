#!/bin/bash
# How often the report names a short curl that was refused.
. regress/bench/lib/bench.sh

CURLS=50

row name 'Short curls named, refused by name (%)'
row address 'Short curls named, refused by address (%)'
row first 'Short curls named, as the whole command (%)'

# named KIND prints the share of that kind of row that has curl as its actor.
named() {
	jq --arg kind "$1" "[.network[] | select(.destination_kind == \$kind and
	    any(.actors[]; .name == \"curl\"))] | 100 * length / $CURLS" \
	    "$WORK/$GUARD.json"
}

# Here the probe is still starting when curl is refused.
named_at_once() {
	local count=0 i

	for i in {1..5}; do
		for host in "refused$i.example" "198.19.0.$i"; do
			fails guard -- curl -s "http://$host" 2>/dev/null
			! grep -q '"name":"curl"' "$WORK/$GUARD.json" ||
			    count=$((count + 1))
		done
	done
	echo $((10 * count))
}

measure() {
	[ "$CONTENDER" = picket ] || return 0
	contender_start
	for ((i = 1; i <= CURLS; i++)); do
		fails inside curl -s "http://refused$i.example"
		fails inside curl -s "http://198.19.0.$i"
	done
	contender_stop
	sample name named hostname
	sample address named ip
	sample first named_at_once
}

allow_typical
rounds measure
