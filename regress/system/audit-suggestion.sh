#!/bin/bash
# The list that audit suggests lets the same job pass in block mode.
. regress/harness/system.sh

far_start
zone <<<'www.test 60 CNAME allowed.test'
work="dial-glibc www.test 7000 a && dial-glibc other.test 7001 b &&
    dial-glibc 198.18.0.9 7000 c"
guard --mode audit -- sh -c "$work"
jq -r '.suggested_allowlist[]' guard.json >list
guard --allowlist list --fail-on-violation -- sh -c "$work"
report '.suggested_allowlist == []'
fails guard --allowlist list -- dial-glibc other.test 7000 secret
far_never secret
