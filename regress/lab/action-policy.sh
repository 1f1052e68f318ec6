#!/bin/bash
# The Action, and so picket run, enforces a policy's [network] rules, and treats
# ask as deny. It refuses the other sections.
. regress/lab/action/lib.sh

far_start
zone <<<"*.wild.test 60 A 198.18.1.1"
boot

fails stage pre INPUT_POLICY=$'[network]\n[process]\nallow command *'
logged '^::error .*policy.*:2: only \[network\] rules'
expect '' "$(tables)"

stage pre INPUT_ALLOWLIST=other.test:7000 INPUT_POLICY='[network]
allow host *.wild.test:7000
ask host asked.wild.test
deny host other.test'
reaches tcp a.b.wild.test 7000
expect REFUSED "$(job rcode asked.wild.test)"
expect REFUSED "$(job rcode other.test)"
blocked tcp $OTHER4 7000
far_never 'asked.wild.test|other.test'
