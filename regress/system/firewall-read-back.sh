#!/bin/bash
# If the kernel's table is not the one that was meant, the command never runs.
. regress/harness/system.sh

for fault in {dormant,comment}':the table itself' 'policy:a chain' 'reversed:a rule'; do
	warp "${fault%:*}"
	exits 125 picket exec -- touch ran 2>log
	matches "did not read back as written: ${fault#*:} differs" "$(cat log)"
	fails test -e ran
	clean
done
warp nothing
picket exec -- touch ran
