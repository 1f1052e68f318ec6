#!/bin/bash
# No format turns the text of any member into markup or a workflow command.
. regress/harness/system.sh

far_start
guard_script 'say tcp other.test 7000; lookup allowed.test' --mode audit \
    --allow allowed.test --allow '*.github.io' --allow none.test
jq '.findings = [{severity: "critical", code: "a", detail: "b", count: 1}] |
    .network[].actors = [{label: "a", count: 1, name: "b", parents: ["c"],
    step: "d", pid: 1, kind: "runner"}, {label: "e", count: 1}]' guard.json >plain.json

attacks=($'\n::error::x\r::error::x %0A::error::x' '##[error]x ###[error]x'
    $'\e[2J\x7f\u009b\u202e' '<script>x()</script>"><img src=x>'
    '` | [x](https://a.test) ![x](https://a.test) www.a.test @a'
    $'a.test\n**.b.test' "a.test, **.b.test" '::error::x')
for attack in "${attacks[@]}"; do
	jq --arg attack "$attack" 'reduce (paths(strings) | select(.[-1] |
	    IN("mode", "decision", "kind", "severity", "origin", "risk") | not))
	    as $path (.; setpath($path; $attack))' plain.json >guard.json
	for format in text markdown json html allowlist record annotations; do
		picket report --format $format guard.json >"out.$format"
		lacks $'##\\[|[\x01-\x08\x0b-\x1f\x7f]|\u009b|\u202e' \
		    "$(cat "out.$format")"
		[ $format = annotations ] || lacks '^\s*::' "$(cat "out.$format")"
	done
	expect 'error notice' "$(sed -E 's/^::([a-z]+) title=Picket [a-z ]+::.*/\1/' \
	    out.annotations | xargs)"
	lacks '%0A' "$(cat out.annotations)"
	expect "$(jq -S . guard.json)" "$(jq -S . out.json)"
	expect '' "$(entries)"
	lacks '<img|<script>x' "$(cat out.html out.markdown)"
	cmark-gfm --unsafe -e table -e autolink out.markdown >rendered
	lacks '<(a|img|script)[ >]' "$(cat rendered)"
	# Each table has one row, so every cell is where it belongs.
	expect "$(grep -c '<th>' rendered)" "$(grep -c '<td><code>\|<td>.* <code>' rendered)"
done
