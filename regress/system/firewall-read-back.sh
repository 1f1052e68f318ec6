#!/bin/bash
# If the table that is read back differs from the one that was sent, the command
# never runs.
. regress/harness/system.sh

for fault in {dormant,comment}':the table itself' 'policy:a chain' 'reversed:a rule'; do
	nft_fault "${fault%:*}"
	exits 125 picket exec -- touch ran 2>log
	matches "did not read back as written: ${fault#*:} differs" "$(cat log)"
	fails test -e ran
	clean
done
nft_fault nothing
picket exec -- touch ran
