#!/bin/bash
# A running guard's report that has stopped changing is not shown as healthy.
. regress/harness/system.sh

guard -- true
install -D guard.json /run/picket/lab/report.json
expect healthy "$(picket report --format json | jq -r .result)"

jq '.updated -= 31000' guard.json | tee old.json >/run/picket/lab/report.json
expect 'critical evidence_stale' "$(picket report --format record |
	jq -r '[.result, .warnings.critical_codes[]] | join(" ")')"
matches 'stopped writing' "$(picket report)"
expect healthy "$(picket report --format json old.json | jq -r .result)"

result() {
	as_user picket report --format json | jq -r .result
}

# The clock has stepped back.
jq '.updated += 86400000' guard.json >/run/picket/lab/report.json
expect critical "$(result)"

# A guard that responds counts as alive whatever the clock says, and one that
# has exited does not.
mkfifo -m 622 /run/picket/lab/refresh
exec {refresh}<>/run/picket/lab/refresh
cp old.json /run/picket/lab/next
{ read -ru $refresh && mv /run/picket/lab/{next,report.json}; } &
expect healthy "$(result)"
wait $!
exec {refresh}>&-
cp guard.json /run/picket/lab/report.json
expect critical "$(result)"
