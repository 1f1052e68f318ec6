#!/bin/bash
# A range opens exactly its ports, for a name or a network. A deny rule cuts
# its own ports out, and the name check applies inside a range too.
. regress/harness/system.sh

far_start
web_start allowed.test tenant.test
zone <<<$'*.wild.test 60 A 198.18.1.1\n*.any.test 60 A 198.18.2.1'
guard_start --allow 'allowed.test:*' --allow other.test:7001-7100 \
    --allow '198.18.4.0/22:6000-7000' --allow '198.18.5.0/24:7001-7002' \
    --allow 'udp://[2001:db8:1:8::/64]:*'
reaches tcp allowed.test 7000
reaches tcp $ALLOWED4 7001
blocked udp $ALLOWED4 7000
expect 'hello from allowed.test' "$(job curl -4sS https://allowed.test/)"
fails job curl -4sS --connect-to ::allowed.test: https://tenant.test/
reaches tcp other.test 7001
blocked tcp $OTHER4 7000
blocked tcp $OTHER4 7101
reaches tcp 198.18.4.1 7000
blocked tcp 198.18.4.1 7001
blocked tcp 198.18.4.1 5999
reaches tcp 198.18.5.1 7001
reaches udp 2001:db8:1:8::1 7001
blocked tcp 2001:db8:1:8::1 7001
guard_stop
far_never tenant.test
report '.policy.rules | length == 5 and all(.used) and
    any(.entry == "allowed.test:*") and any(.entry == "other.test:7001-7100")'

cat >holes.fence <<'EOF'
[network]
allow host *.wild.test:7000-7001, 198.18.4.0/22:*
deny host a.wild.test:7001, 198.18.5.0/24:6000-7000
EOF
guard_start --policy holes.fence
reaches tcp a.wild.test 7000
blocked tcp 198.18.1.1 7001
reaches tcp b.wild.test 7001
reaches tcp 198.18.4.1 7000
blocked tcp 198.18.5.1 7000
reaches tcp 198.18.5.1 7001
guard_stop
matches 'not a pattern, a network or a range' \
    "$(exits 2 picket check holes.fence host a.wild.test:7000-7001 2>&1)"

# harden-runner's "*:PORT" is for names, and more than the budget's eight.
guard_start --allow '*:7000'
blocked tcp 198.18.2.1 7000
for n in {1..12}; do
	reaches tcp "$n.any.test" 7000
done
blocked tcp 198.18.2.1 7001
guard_stop
report '.policy.rules[0].risk == "any_host"'
expect any_host "$(picket render-plan --json --allow '*:7000' |
	jq -r '.data.warnings[].code')"

expect '[8000,9000]' "$(picket render-plan --json --allow a.test:8000-9000 |
	jq -c '.data.rules[] | [.port, .last_port]')"
printf 'allowed.test:7000-%d\n' {7001..7256} >ranges
guard_start --allowlist ranges
reaches tcp allowed.test 7001
blocked tcp $ALLOWED4 7257
guard_stop
echo allowed.test:7000-7257 >>ranges
matches 'ranges:257:.*limit of 256 different ranges' \
    "$(exits 1 picket render-plan --allowlist ranges 2>&1)"
clean
