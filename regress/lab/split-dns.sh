#!/bin/bash
# Listed names resolve by systemd-resolved's routing, also after it changes, and
# no unlisted name reaches any of its servers.
# deadline: 180
. regress/lab/guest/lab.sh

resolves() {
	[ "$(job lookup "$1")" = "$2" ]
}

resolved_answers() {
	[[ $(guest resolvectl query -4 "$1") == *"$2"* ]]
}

far_start
zone <<-EOF
	*.corp.test rcode NXDOMAIN
	*.lan.test 60 A $OTHER4
	both.vpn.test 300 A $OTHER4
EOF
nsd_start corp.test < <(
	echo 'wiki 60 A 198.18.5.1'
	echo 'www 60 CNAME wiki'
	printf 'big 60 A 198.18.6.%d\n' {1..200}
)
boot
guest resolvectl dns near0 $NSD4
guest resolvectl domain near0 corp.test

expect 198.18.5.1 "$(step 'sudo picket exec --allow wiki.corp.test -- \
    dig +short wiki.corp.test')"

expect 198.18.5.1 "$(step 'cd work; sudo picket sandbox --allow wiki.corp.test -- \
    dig +short wiki.corp.test')"

guest tee -a /etc/hosts <<<'198.18.5.8 early.lan.test' >/dev/null
await resolved_answers early.lan.test 198.18.5.8
run_start --allow={wiki.corp,www.corp,big.corp,allowed,both.vpn,'*.lan'}.test:7000
job say tcp wiki 7000
reaches tcp allowed.test 7000
expect 200 "$(job lookup big.corp.test | wc -w)"
matches 198.18.5.1 "$(step 'resolvectl query wiki.corp.test')"
expect $OTHER4 "$(job lookup a.lan.test)"
reported 'row("a.lan.test"; "allowed").count == 1'

# The reply of systemd-resolved counts only if a server has sent its records, or
# /etc/hosts had them at the start.
expect '198.18.5.1 wiki.corp.test.' "$(job lookup www.corp.test)"
far_never 'wiki.corp.test|www.corp.test'
expect 198.18.5.8 "$(job lookup early.lan.test)"
guest tee -a /etc/hosts <<<'198.18.5.9 late.lan.test' >/dev/null
await resolved_answers late.lan.test 198.18.5.9
expect $OTHER4 "$(job lookup late.lan.test)"
blocked tcp 198.18.5.9 7000

# The link gets another server and other domains.
expect $OTHER4 "$(job lookup both.vpn.test)"
unzone both.vpn.test
zone <<<'both.vpn.test 60 A 198.18.5.2'
guest resolvectl dns near0 $THIRD4
guest resolvectl domain near0 '~lan.test' '~vpn.test'
reaches tcp b.lan.test 7000
far_got "dns udp $THIRD4 b.lan.test A"
far_never "$UPSTREAM4 b.lan.test"
await resolves both.vpn.test 198.18.5.2
await resolves wiki.corp.test ''

for name in secret.vpn.test secret.test; do
	expect REFUSED "$(job rcode $name)"
	expect REFUSED "$(job rcode @$THIRD4 +tcp $name)"
	fails step "resolvectl query $name"
	fails step "resolvectl query -i near0 -t TXT $name"
done
reported 'row("secret.vpn.test"; "blocked").actors | tostring | test("dig")'
report "[.network[].destination] | all(. != \"$NSD4\" and . != \"$THIRD4\")"

# If systemd-resolved fails or is gone, its servers from the start are asked.
guest resolvectl dnsovertls near0 yes
fails step 'resolvectl query secret.vpn.test'
expect $OTHER4 "$(job lookup c.lan.test)"
guest systemctl mask --now systemd-resolved &>/dev/null
expect $OTHER4 "$(job lookup d.lan.test)"
far_never 'secret[^ ]*|853'
