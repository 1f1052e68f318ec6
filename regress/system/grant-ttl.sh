#!/bin/bash
# A grant lasts for the TTL, clamped to 1-300 s, plus 30 s. No TTL in an answer
# outlasts the grant.
. regress/harness/system.sh

far_start
zone <<EOF
zero.wild.test 0 A 198.18.0.1
long.wild.test 86400 A 198.18.0.2
twice.wild.test 200 A 198.18.0.3
twice.wild.test 40 A 198.18.0.3
alias.wild.test 50 CNAME end.cdn.test
end.cdn.test 250 A 198.18.0.4
EOF
guard_start --allow '*.wild.test:7000'
while read -r name address ttl; do
	between 0 "$ttl" "$(job ttl "$name.wild.test")"
	between $((ttl + 10)) $((ttl + 30)) "$(grant_left "$address")"
done <<EOF
zero 198.18.0.1 1
long 198.18.0.2 300
twice 198.18.0.3 40
alias 198.18.0.4 50
EOF
expect 198.18.0.3 "$(job lookup twice.wild.test)"

aged() {
	[ "$(job ttl long.wild.test)" -lt 299 ]
}
await aged
