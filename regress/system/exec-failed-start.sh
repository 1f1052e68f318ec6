#!/bin/bash
# If any part cannot start, the command never runs and nothing remains.
. regress/harness/system.sh

for part in monitor resolver fwd dnsd auditd launch; do
	program=$STAGE/libexec/picket/picket-$part
	mv "$program" saved
	exits 125 picket exec -- touch ran 2>log
	matches "$part" "$(cat log)"
	cp /usr/bin/false "$program"
	exits 125 picket exec -- touch ran
	mv saved "$program"
	fails test -e ran
	clean
done
picket exec -- touch ran
