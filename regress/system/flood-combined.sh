#!/bin/bash
# Under every flood at once, legitimate requests succeed, the roles use little
# memory, and the report's totals are exact.
. regress/harness/system.sh

# Prints the memory of all roles: shared pages count once, and the rest at its
# peak.
memory_kib() {
	local pid

	for pid in $(role_pid '[a-z]+'); do
		cat "/proc/$pid/"{status,smaps_rollup}
	done | awk '/^(VmHWM|Pss):/ { sum += $2 } /^VmRSS:/ { sum -= $2 }
	    END { print sum }'
}

far_start
web_start allowed.test
for n in {1..100}; do
	echo "n$n.wild.test 60 A 198.18.1.$n"
done | zone
guard_start --allow allowed.test --allow '*.wild.test:7000' \
    --wildcard-budget 100
counts=$(job python3 -BS "$HARNESS/flood.py" 100)
memory=$(memory_kib)
echo "$memory KiB after $counts"
between 1 $((24 << 10)) "$memory"
guard_stop

far_never '198\.19\.[0-9.]+|[^ ]*refused\.test'
conforms report guard.json
between 1 $((4 << 20)) "$(stat -c %s guard.json)"
expect "$counts" \
    "$(jq -c '.totals | [.dns_allowed, .dns_refused, .packets_refused]' guard.json)"
report '.result != "critical" and .omissions.source_truncated'
