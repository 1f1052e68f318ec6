#!/bin/bash
# Every format describes the same run, and none needs root.
. regress/harness/system.sh

show() {
	as_user picket report --format "$1" guard.json
}

far_start
guard_start --allow allowed.test:7000
reaches tcp allowed.test 7000
job ask other.test other.test AAAA >/dev/null
blocked tcp $ALLOWED4 7001
guard_stop

for format in text markdown html; do
	matches 'blocked 2 destinations' "$(show $format)"
	matches 'other\.test.*DNS query \(A, AAAA\) x2' "$(show $format)"
	matches 'allowed\.test.*tcp 7001' "$(show $format)"
done
expect "$(show text)" "$(picket report - <guard.json)"
expect "$(jq -S . guard.json)" "$(show json | jq -S .)"
expect 2 "$(show annotations | grep -c '^::warning title=Picket blocked::')"
expect 'other.test allowed.test allowed.test' \
    "$(show record | jq -r '.network[].destination' | xargs)"

matches 'no guard' "$(exits 1 picket report 2>&1)"
mkdir -p /run/picket/nightly
cp guard.json /run/picket/nightly/report.json
expect "$(show text)" "$(as_user picket report)"
