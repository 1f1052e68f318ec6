#!/bin/bash
# The report counts what was allowed and blocked, by name where DNS gave one.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000 --id nightly-7
job ask allowed.test allowed.test other.test other.test AAAA >/dev/null
blocked tcp $ALLOWED4 7001
blocked udp $OTHER6 7000
guard_stop

report ".schema_version == 1 and .picket_version == \"$(cat $SOURCE/VERSION)\""
report '[.id, .scope, .mode] == ["nightly-7", "command", "block"]'
report '.controls.network == "verified" and .started <= .updated'
report '.totals | [.dns_allowed, .dns_refused, .packets_refused] == [2, 2, 2]'
report 'row("allowed.test"; "allowed") | .destination_kind == "hostname" and
    .activities == [{kind: "dns_query", query_type: "a", count: 2}]'
report 'row("other.test"; "blocked") | .count == 2 and .reason == "policy" and
    ([.activities[].query_type] | sort) == ["a", "aaaa"]'
report 'row("allowed.test"; "blocked").activities ==
    [{kind: "connection_attempt", protocol: "tcp", port: 7001, count: 1}]'
report "row(\"$OTHER6\"; \"blocked\").destination_kind == \"ip\""
report '.network | length == 4'
