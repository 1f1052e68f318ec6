#!/bin/bash
# Whatever the audited job asks of DNS, the suggestion passes in block mode.
. regress/harness/system.sh

far_start
zone <<EOF
www.test 60 CNAME allowed.test
_db._tcp.other.test 60 SRV 1 1 7000 other.test
20.100.51.198.in-addr.arpa 60 PTR other.test
notes.test 60 TXT words
*.wild.test 60 A 198.18.0.7
EOF

# A name is only looked up, whether or not it exists.
suggests 'none.test notes.test other.test' \
    'getent hosts other.test; lookup notes.test TXT; rcode none.test'
# An alias is queried directly.
suggests 'allowed.test:7000 www.test:7000' \
    'say tcp www.test 7000; say tcp allowed.test 7000'
suggests 'www.test:7000' 'lookup www.test; say tcp allowed.test 7000' \
    --allow www.test:7000
# The SRV query of apt is allowed with its host, and any other SRV query needs
# an entry.
suggests '_db._tcp.other.test other.test:7000' 'lookup _db._tcp.other.test SRV
    rcode _http._tcp.other.test SRV; say tcp other.test 7000'
suggests '_db._tcp.other.test' 'lookup _db._tcp.other.test SRV' \
    --allow _db._tcp.other.test --allow _idle._tcp.other.test
# No entry allows these types, so they are refused but are no violation.
suggests 'other.test:7000' "say tcp other.test 7000; rcode -x $OTHER4
    rcode other.test SOA; rcode other.test HTTPS"
GUARD=blocking report '.violations == 0 and
    row("20.100.51.198.in-addr.arpa"; "blocked").reason == "query_type"'
exits 123 guard_script 'rcode secret.test PTR' --fail-on-violation
# A name exceeds the wildcard budget.
suggests '*.wild.test:7000 b.wild.test:7000' \
    'say tcp a.wild.test 7000; say tcp b.wild.test 7000' \
    --allow '*.wild.test:7000' --wildcard-budget 1
matches 'why: .*--wildcard-budget' "$(picket report guard.json)"

# Search domains fold into the name as it was typed.
printf 'search corp.test lab.test\noptions ndots:5\n' >>/etc/resolv.conf
suggests 'other.test:7000' 'say tcp other.test 7000'
report '[.network[].destination] == ["other.test"]'

# The job cannot get a wildcard into the suggestion by querying one.
guard_script "rcode '*.other.test'; rcode '**.other.test'" --mode audit
expect '' "$(entries)"
expect 2 "$(grep -c '^# no entry can allow' list)"
