#!/bin/bash
# How often the report names a short curl that was refused.
. regress/bench/lib/bench.sh

CURLS=50

row name 'Short curls named, refused by name (%)' 'picket >= 90'
row address 'Short curls named, refused by address (%)' 'picket >= 90'

# named KIND prints the share of that kind of row that has curl as its actor.
named() {
	jq --arg kind "$1" "[.network[] | select(.destination_kind == \$kind and
	    any(.actors[]; .name == \"curl\"))] | 100 * length / $CURLS" \
	    "$WORK/$GUARD.json"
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
}

allow_typical
rounds measure
