#!/bin/bash
# The subcommands that read lists and reports, each from process start to exit.
. regress/bench/lib/bench.sh

FORMATS=(text markdown json html allowlist record annotations)

row help 'Printing --help (ms)'
row support 'Checking support (ms)'
row short 'Loading a list of 40 rules (ms)'
row list 'Loading a list of 4,096 rules (ms)'
row start 'Start of a command, 4,096 rules (ms)'
row usual 'Rendering a report of 50 rows as text (ms)'
for format in "${FORMATS[@]}"; do
	row "$format" "Rendering a 4 MiB report as $format (ms)"
done
row merge10 'Merging 10 reports of 50 rows (ms)'
row merge100 'Merging 100 reports of 50 rows (ms)'

{
	printf 'host-%d.example.test\n' {1..3072}
	printf '*.zone-%d.example.test:8443\n' {1..512}
	printf '198.18.%s:22\n' {0..3}.{1..128}
} >list
expect 4096 "$(picket render-plan --allowlist list | jq '.data.rules | length')"
sed -n '1~103p' list >short
guard --mode audit --upstream $NSD4 -- true
python3 -B "$HARNESS/inflate.py" <guard.json >full.json

# Each job of the matrix has ten hosts of its own.
jq -c '.network |= .[:50] | .suggested_allowlist = []' full.json >usual.json
for job in {00..99}; do
	sed -E "s/host-([0-9]*[05])\./job$job-\1./g" usual.json >"job$job.json"
done

# The command's output would otherwise go where bench-load's errors go.
quietly() {
	bench-load exit "$@" 2>/dev/null
}

measure() {
	[ "$CONTENDER" = picket ] || return 0
	sample help quietly picket --help
	sample support quietly picket check-support
	sample short quietly picket render-plan --allowlist short
	sample list quietly picket render-plan --allowlist list
	sample start bench-load output picket exec --allowlist list \
	    --upstream $NSD4 -- echo
	sample usual quietly picket report usual.json
	for format in "${FORMATS[@]}"; do
		sample "$format" quietly picket report --format "$format" full.json
	done
	sample merge10 quietly picket report job0?.json
	sample merge100 quietly picket report job??.json
}

rounds measure
