#!/bin/sh
# usage: cycles.sh BUILD SOURCE,SOURCE...
#
# Fails if the files of one program, with the shared ones, depend on each other
# in a circle. As in lorder(1), an object depends on each one that defines a
# symbol which it uses, and tsort(1) names the files of a circle.
set -eu

cd "$1/obj"
shift
status=0
for sources; do
	objects=$(echo "$sources," | sed 's/\.c,/.o /g')
	# shellcheck disable=SC2086 # a list of files
	nm -gPA $objects libshared.a | awk '
	{ sub(/:$/, "", $1) }
	$3 == "U" { users[$2] = users[$2] " " $1; next }
	!($2 in definer) { definer[$2] = $1 }
	END {
		for (symbol in definer)
			for (n = split(users[symbol], user); n > 0; n--)
				print user[n], definer[symbol]
	}' | tsort >/dev/null || status=1
done
exit $status
