#!/bin/bash
# A running guard's report that has stopped changing does not pass for healthy.
. regress/harness/system.sh

guard -- true
install -D guard.json /run/picket/lab/report.json
expect healthy "$(picket report --format json | jq -r .result)"

jq '.updated -= 31000' guard.json | tee old.json >/run/picket/lab/report.json
expect 'critical evidence_stale' "$(picket report --format record |
	jq -r '[.result, .warnings.critical_codes[]] | join(" ")')"
matches 'stopped writing' "$(picket report)"
expect healthy "$(picket report --format json old.json | jq -r .result)"
