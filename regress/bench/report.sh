#!/bin/bash
# The largest list and the largest report, each from process start to exit.
. regress/bench/lib/bench.sh

FORMATS=(text markdown json html allowlist)

row list 'Loading a list of 4,096 rules (ms)' 'picket < 10'
for format in "${FORMATS[@]}"; do
	row "$format" "Rendering a 4 MiB report as $format (ms)" 'picket < 100'
done

{
	printf 'host-%d.example.test\n' {1..3072}
	printf '*.zone-%d.example.test:8443\n' {1..512}
	printf '198.18.%s:22\n' {0..3}.{1..128}
} >list
expect 4096 "$(picket render-plan --allowlist list | jq '.data.rules | length')"
guard --mode audit --upstream $NSD4 -- true
python3 -B "$HARNESS/inflate.py" <guard.json >full.json

# The command's output would otherwise go where bench-load's errors go.
quietly() {
	bench-load exit "$@" 2>/dev/null
}

measure() {
	[ "$CONTENDER" = picket ] || return 0
	sample list quietly picket render-plan --allowlist list
	for format in "${FORMATS[@]}"; do
		sample "$format" quietly picket report --format "$format" full.json
	done
}

rounds measure
