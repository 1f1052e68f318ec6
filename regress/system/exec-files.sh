#!/bin/bash
# Files named on the command line are opened with the user's rights.
. regress/harness/system.sh

mkdir -m 700 /tmp/private
echo 'hidden.test' | tee list >/tmp/private/list
ln -s /tmp/private/list link
for option in --allowlist --endpoints --report; do
	for path in /tmp/private/list link; do
		exits 125 picket exec $option $path -- touch ran 2>log
		matches "$path.*Permission denied" "$(cat log)"
		lacks hidden "$(cat log)"
	done
done
exits 125 picket exec --report /etc/new -- touch ran
expect hidden.test "$(cat /tmp/private/list)"
fails test -e ran -o -e /etc/new

picket exec --allowlist list --report mine.json -- true
expect $ACCOUNT "$(stat -c %U mine.json)"
