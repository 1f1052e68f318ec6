#!/bin/bash
# Audit mode stops and delays nothing, and learns the exact names.
. regress/harness/names.sh

far_start
sink_start
zone <<EOF
tenant.test 60 A $ALLOWED4
one.test 60 A $OTHER4
two.test 60 A $OTHER4
EOF
guard_start --mode audit --allow allowed.test
job lookup tenant.test allowed.test one.test two.test >/dev/null
streams "
for _ in range(3):
    passes(hello(GOOD, 1665))
passes(hello('tenant.test'))
passes(hello_with())
passes(hello('one.test'), host='$OTHER4')
passes(request('one.test'), host='$OTHER4', port=80)"

freeze "$(role_pid flowd)"
streams "passes(hello(GOOD), b'more')"
thaw
lacks 'NFQUEUE|queue ' "$(nft list ruleset 2>/dev/null | sed '/chain show_dnsd/,/}/d')"
guard_stop

# shellcheck disable=SC2016
ports='def ports($to; $how): [row($to; $how).activities[] | select(.port) |
    [.port, .count]];'
report "$ports"' ports("allowed.test"; "allowed") == [[443, 4]]'
report "$ports"' ports("tenant.test"; "would_block") == [[443, 1]]'
report "$ports"' ports("one.test"; "would_block") == [[80, 1], [443, 1]]'
report "$ports"' ports("two.test"; "would_block") == []'
report "row(\"$ALLOWED4\"; \"would_block\").reason == \"no_server_name\""
report '.suggested_allowlist | contains(["one.test:80", "tenant.test"])'
