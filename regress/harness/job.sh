#!/bin/bash
# usage: job.sh PREFIX
#
# The command that guard_start guards. It runs each line of its input, with the
# output in PREFIX.out and PREFIX.err, and prints the status. An empty line
# ends it.

# shellcheck source=regress/harness/client.sh
. "$HARNESS/client.sh"

echo $$
while read -r line && [ -n "$line" ]; do
	rm -f "$1.out" "$1.err"
	(eval "$line") </dev/null >"$1.out" 2>"$1.err"
	echo $?
done
