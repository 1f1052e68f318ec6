#!/bin/bash
# An actor has a kind. A report of Picket 0.1.0 has none, and reads the same.
. regress/harness/system.sh

far_start
guard_start
blocked tcp $OTHER4 7000
guard_stop
conforms report guard.json
report '[.network[].actors[] | .kind == (.label | split(":")[0])] == [true]'

jq '.network[0].actors = [("runner", "root", "container") as $kind |
    {kind: $kind, label: "\($kind): a?b (PID 7)", name: "a?b", pid: 7, count: 1}] +
    [{kind: "ambiguous", label: "ambiguous", count: 1}] |
    .network += [.network[0] | .destination = "198.18.0.1" |
    .actors = [{kind: "unknown", label: "unknown", count: 1}]]' \
    guard.json >new.json
jq 'del(.network[].actors[].kind)' new.json >old.json
for format in text markdown html record annotations; do
	picket report --format $format new.json >wanted
	picket report --format $format old.json | cmp wanted
done
matches '7\); .*7, as root\); .*7, in a container\); ambiguous$' \
    "$(picket report old.json)"
expect 1 "$(picket report old.json | grep -c ' by: ')"
picket report --format json old.json | cmp old.json

# The same process in an old and a new report is one actor.
picket report --format json old.json new.json >guard.json
report '[.network[].actors[] | select(.count == 2).kind] ==
    ["runner", "root", "container", "ambiguous", "unknown"]'

# The kind decides, and not the label.
jq '.network[].actors[].label = "x"' new.json >relabelled.json
picket report --format record new.json >wanted
picket report --format record relabelled.json | cmp wanted
matches 'as root' "$(picket report relabelled.json)"
