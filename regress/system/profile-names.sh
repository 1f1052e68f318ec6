#!/bin/bash
# The profile has its own wildcard budgets. An exact name opens a storage
# account, but a wildcard or a CNAME does not.
. regress/harness/system.sh

far_start
profile_zone
zone <<-EOF
	*.wild.test 60 A $ALLOWED4
	alias.test 60 CNAME $(account 7)
	open.test 60 CNAME $(account 19)
EOF
answered() {
	local name

	for name; do
		expect "$name NOERROR" "$name $(job rcode "$name")"
	done
}
refused() {
	local name

	for name; do
		expect "$name REFUSED" "$name $(job rcode "$name")"
		expect 0 "$(queries "$name")"
	done
}
watchdog=hosted-compute-watchdog-prod
orchestrator=hosted-compute-request-orchestrator-prod

guard_start --profile github-hosted --allow '*.wild.test' --allow alias.test \
    --allow open.test --allow '**.windows.net:7000' --allow 198.51.100.16/31:7000 \
    --allow "$(account 6)"
refused a.b.c.actions.githubusercontent.com
answered {a,b,c,d}{,.x}.actions.githubusercontent.com {1..8}.githubapp.com
refused e.actions.githubusercontent.com 9.githubapp.com
answered {vstoken,a}.actions.githubusercontent.com $watchdog-eus-01.githubapp.com
answered "$(account 6)" "$(account 9)" "$(account 123456)" open.test {1..7}.wild.test
refused "$(account 8)" "$(account 12345)"
expect SERVFAIL "$(job rcode alias.test)"
expect REFUSED "$(job rcode "$(account 7)")"
blocked tcp $WIRESERVER 7000
reaches tcp 198.51.100.17 7000
guard_stop
report "row(\"$(account 8)\"; \"blocked\").reason == \"results_storage\""
report '.warnings.results_storage_rejections == 3'

guard_start --profile github-hosted --disable-broad-github-domains
expect REFUSED "$(job rcode github.com)"
refused other.githubapp.com
answered {$watchdog,$orchestrator}-{eus,iad,weu,new}-0{1,2}.githubapp.com
refused $watchdog-eus-03.githubapp.com
guard_stop

# Audit mode answers, but does not suggest an account that only this run has.
guard_start --profile github-hosted --mode audit
answered "$(account 8)" other.test
guard_stop
report "row(\"$(account 8)\"; \"would_block\").reason == \"results_storage\""
report '.suggested_allowlist == ["other.test"]'
