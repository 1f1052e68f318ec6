#!/bin/bash
# Each format keeps the largest report within GitHub's limits, and counts what
# it omits.
. regress/harness/system.sh

show() {
	picket report --format "$1" guard.json
}

long=$(printf '%060d.' 1 2 3)x
guard --mode audit -- true
cp guard.json empty.json
for text in node "$long" "$(printf '|%.0s' {1..900})"; do
	python3 -B "$HARNESS/inflate.py" "$text" <empty.json >guard.json
	rows=$(jq '.network | length' guard.json)
	between 1 $(((1 << 20) - 1)) "$(show markdown | wc -c)"
	matches '^[0-9]+ more omitted' "$(show markdown)"

	expect 10 "$(show annotations | grep -c '^::notice ')"
	between 1 4096 "$(show annotations | wc -L)"

	show record >line
	expect 1 "$(wc -l <line)"
	between 1 16384 "$(echo -n "FENCE_REPORT_JSON=$(cat line)" | wc -c)"
	expect "$rows 10 warning" "$(jq -j '(.network | length) +
	    .omissions.network_rows, " ", (.suggested_allowlist | length), " ",
	    .result' line)"
done

# Fence's report line has Fence's members and no others.
python3 -B "$HARNESS/inflate.py" <empty.json | jq -c '.network = .network[:21] |
    .network[1] |= (.count = 99 | .activities |= . + . + . + [{count: 1,
    kind: "connection_attempt", protocol: "icmp", port: null}] |
    .actors |= (["a b", "unknown", "ambiguous", "container: a? (PID 7)"] |
    map({label: ., count: 1})) + . + .)' >guard.json
show record >line
cp line guard.json
report 'keys == ["controls", "mode", "network", "omissions", "result",
    "schema_version", "suggested_allowlist", "warnings"]'
report '[.controls, .warnings, .omissions, .network | length] == [6, 10, 10, 20]'
report '.network[0] | keys == ["activities", "actors", "count", "decision",
    "destination", "destination_kind"] and .count == 99 and
    (.activities | length) == 8 and [.actors[].label] == ["Owner not found",
    "Ambiguous owner", "other: a_ (PID 7)", "runner: node (PID 2)"] and
    all(.actors[]; keys == ["count", "label"])'
report '.omissions | [.network_rows, .activity_entries, .actor_entries] ==
    [1, 2, 2] and .hostname_recommendations > 0'

# Large rows are dropped until the line fits.
python3 -B "$HARNESS/inflate.py" "$(printf '%063d' 1)" <empty.json |
    jq -c '.network = (.network[:20] | map(.activities |= . + . + . |
    .actors |= . + . + . + .))' | picket report --format record - >guard.json
report '.omissions.byte_budget_exceeded and
    (.network | length) + .omissions.network_rows == 20'
between 1 16384 "$(wc -c <guard.json)"
