#!/bin/bash
# A file that is not a complete report gets a clear error, and no output.
. regress/harness/system.sh

refused() {
	exits 1 picket report guard.json "$2" >out 2>error
	expect '' "$(cat out)"
	matches "^picket: .*$2: .*$1" "$(cat error)"
}

guard -- true
refused 'No such file' missing
refused 'Is a directory' .
refused 'past the limit of 4 MiB' /dev/zero
refused empty /dev/null
head -c 300 guard.json >short
refused damaged short
printf '%100000s' '' | tr ' ' '[' >deep
refused damaged deep
picket report --format record guard.json >line
refused "not a report of Picket's" line
while IFS=% read -r change wanted; do
	jq "$change" guard.json >changed
	refused "$wanted" changed
done <<'END'
[.]%not a report
.schema_version = 2%schema_version is not 1
.schema_version = "1"%"schema_version" is missing or malformed
del(.controls)%"controls" is missing
.mode = "off"%"mode"
.network = [{decision: "maybe", activities: []}]%"network"
END
exits 2 picket report --format pdf guard.json

# A byte order mark, CRLF and a later release's members change nothing.
{
	printf '\xef\xbb\xbf'
	jq '.novelty = {a: 1}' guard.json | sed 's/$/\r/'
} >saved
expect "$(picket report guard.json)" "$(picket report saved)"
