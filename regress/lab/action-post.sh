#!/bin/bash
# This runs the stages as GitHub's runner does, and checks what pre protects and
# what post reports.
. regress/lab/action/lib.sh

EVIDENCE=$GUEST/run/picket/fence-7-1

far_start
boot
step "chmod -R a-x+X $ACTION"
stage pre INPUT_ALLOWLIST=allowed.test:7000 INPUT_FAIL_ON_VIOLATION=true
reaches tcp allowed.test 7000

# The files are read-only even before main runs.
for file in $ACTION/{action.yml,action/{post,new}.mjs} $NODE; do
	matches Read-only "$(step "echo >$file" 2>&1 || :)"
done
for path in $ACTION $NODE; do
	for (( ; ${#path} > 12; )); do
		matches busy "$(step "mv -T $path $path.old" 2>&1 || :)"
		path=${path%/*}
	done
done
step "echo '{' >${ACTION%/*}/package.json"
stage main INPUT_ALLOWLIST=allowed.test:7000 INPUT_FAIL_ON_VIOLATION=true

stage post
record '.result == "healthy"'
matches 'allowed\.test' "$(tr -d \\\\ <$DISK$TEMP/summary)"

# The last attempt of the job is reported, and its text cannot become a workflow
# command.
step "cp /usr/bin/bash '##[error]a'; ln '##[error]a' \$'\\n::error::b'"
port=7000
for name in '##[error]a' $'\n::error::b'; do
	fails step "./${name@Q} -c ': <>/dev/tcp/$OTHER4/$((++port))'" 2>/dev/null
done
fails step "echo >/dev/udp/198.51.100.77/7"
fails stage post
record 'row("198.51.100.77"; "blocked")'
logged 'by: .*error.a'
logged 'by: .*error..b'
lacks '##\[|^\s*::error::' "$LOG"
logged '^::error title=Picket::.*fail_on_violation'

# Without a summary the rest is still written.
fails stage post GITHUB_STEP_SUMMARY=/no/such
logged 'Part of the report is missing'
record '.mode == "block"'

# A critical finding fails the job after the report.
sed -i 's/"failOnViolation":true/"failOnViolation":false/' $DISK$TEMP/state
stage post
guest umount $NODE
await not stage post
record '.warnings.critical_codes == ["lockdown_drift"]'
matches '^::error .*lockdown_drift' "$(tail -n 1 <<<"$LOG")"

guest systemctl kill --signal=KILL picket-action
await not guest systemctl --quiet is-active picket-action
fails stage post
logged 'evidence is stale, as the service has ended'

sed -i 's/"pid":/&1/' $EVIDENCE/ready.json
fails stage post
logged 'not from the service'

rm $EVIDENCE/report.json
fails stage post
logged 'evidence is missing'
blocked tcp $OTHER4 7000
