#!/bin/bash
# A refusal that is no violation is shown, but not counted as blocked.
. regress/harness/system.sh

far_start
guard_script "rcode -x $OTHER4; rcode allowed.test SOA" --allow allowed.test 2>log
matches '^picket: the job stayed within the policy$' "$(cat log)"
lacks blocked "$(cat log)"
for format in text markdown html; do
	page=$(picket report --format $format guard.json)
	matches 'stayed within the policy.*ot counted.*in-addr' "${page//$'\n'/ }"
done
expect '' "$(picket report --format annotations guard.json)"
expect 'blocked blocked' \
    "$(picket report --format record guard.json | jq -r '.network[].decision' | xargs)"

# If a merged job may not query the name at all, the row counts as blocked.
GUARD=other guard_script "rcode -x $OTHER4; rcode allowed.test" 2>log
matches '^picket: blocked 1 destination$' "$(cat log)"
matches 'blocked 1 destination$' "$(picket report {guard,other}.json)"
matches 'blocked 1 destination$' "$(picket report {other,guard}.json)"
