#!/bin/bash
# A report that an earlier release wrote still opens, and says the same.
. regress/harness/system.sh

for file in "$SOURCE"/regress/reports/*.json; do
	conforms report "$file"
	for format in text markdown json html record annotations; do
		matches 'tracker\.test' "$(picket report --format $format "$file")"
	done
	expect "$(cat "${file%.json}.txt")" \
	    "$(picket report --format allowlist "$file")"
done
