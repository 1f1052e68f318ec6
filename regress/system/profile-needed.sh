#!/bin/bash
# The runner's hosts are open before the start, and a dead one does not stop it.
. regress/harness/system.sh

far_start
late=vstoken.actions.githubusercontent.com
flaky=pipelines.actions.githubusercontent.com
dead=results-receiver.actions.githubusercontent.com
zone <<-EOF
	$late slow 0.7
	$late 60 A $ALLOWED4
	$flaky rcode SERVFAIL
	$flaky 60 A $OTHER4
	payload.$flaky 60 A $PLATFORM4
	$dead rcode SERVFAIL
EOF
(far_got "dns udp [^ ]+ $flaky" && unzone "^$flaky rcode") &
guard_start --profile github-hosted
granted $ALLOWED4
granted $OTHER4
between 3 60 "$(queries $dead)"
guard_stop
report ".unresolved | index(\"$dead\") and (index(\"$flaky\") | not)"
