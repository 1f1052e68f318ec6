#!/bin/bash
# A short name works if it is listed as it is typed or in full, and the advice
# for it works when pasted.
. regress/harness/system.sh

fetch() {
	guard "${@:2}" -- curl -ksSf -o /dev/null "https://$1/"
}

far_start
web_start nexus.corp.test
echo 'search lan.test corp.test' >>/etc/resolv.conf
zone <<-EOF
	nexus.corp.test 60 A $OTHER4
	db.prod.corp.test 60 A $OTHER4
EOF

for name in nexus db.prod; do
	fails fetch $name
	report "row(\"$name\"; \"blocked\").allow[0] | test(\"^$name(:443)?$\")"
	far_never "${name}[^ ]*"
	fetch $name --allow $name:443
	report '.violations == 0 and .policy.rules[0].used'
	report "row(\"$name.corp.test\"; \"allowed\")"
	fetch $name --allow $name.corp.test --fail-on-violation
	fetch $name --mode audit
	matches "$name.corp.test" "$(entries)"
	fetch $name --allowlist list --fail-on-violation
done
fetch nexus --allow '*.corp.test' --fail-on-violation

# With a high ndots, the search domains come before the name as it is.
echo 'options ndots:5' >>/etc/resolv.conf
zone <<<$'db.prod slow 0.3\ndb.prod rcode NXDOMAIN'
fetch db.prod --allow db.prod --fail-on-violation

# A short rule opens no other name or port, and no name that exists as it is.
guard_start --allow 'nexus:443 allowed.test **.prod.corp.test'
expect NXDOMAIN "$(job rcode secret.nexus.corp.test)"
expect REFUSED "$(job rcode nexus.other.test)"
expect NXDOMAIN "$(job rcode allowed.test.corp.test)"
expect $OTHER4 "$(job lookup nexus.corp.test)"
blocked tcp $OTHER4 7000
far_never 'secret[^ ]*|nexus.other.test|allowed.test.corp.test'

# A wildcard does not let a name with a dot pass the name check.
job curl -ksSf -o /dev/null https://db.prod.corp.test/
fails job curl -ksSf https://db.prod/
guard_stop

printf '[network]\nallow host nexus:443\ndeny host nexus.corp.test\n' >deny.fence
fails fetch nexus --policy deny.fence
report 'row("nexus.corp.test"; "blocked")'
