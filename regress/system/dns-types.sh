#!/bin/bash
# SRV, TXT and MX are answered; HTTPS and SVCB are empty; the rest is refused.
. regress/harness/system.sh

far_start
zone <<EOF
allowed.test 60 TXT words
allowed.test 60 MX 10 mail.other.test
allowed.test 60 SRV 1 2 7000 other.test
allowed.test 60 HTTPS 0x000100
allowed.test 60 SVCB 0x000100
allowed.test 60 NULL 0x00
signed.test 60 TXT signed
signed.test stray signed.test 60 RRSIG 0x00100d020000003c7fffffff000000010001047465737400aabbccdd
EOF
guard_start --allow allowed.test:7000 --allow signed.test
expect '"signed"' "$(job lookup signed.test TXT)"
expect '"words"' "$(job lookup allowed.test TXT)"
expect '10 mail.other.test.' "$(job lookup allowed.test MX)"
expect '1 2 7000 other.test.' "$(job lookup allowed.test SRV)"
for type in HTTPS SVCB; do
	matches 'NOERROR.*ANSWER: 0' "$(job ask allowed.test $type | paste -s)"
done
expect REFUSED "$(job rcode allowed.test NULL)"
far_never 'HTTPS|SVCB|NULL'

# A host that an SRV or MX record names does not become allowed.
expect REFUSED "$(job rcode other.test)"
blocked tcp $OTHER4 7000
guard_stop
report 'row("allowed.test"; "blocked").reason == "query_type"'
