#!/bin/bash
# usage: run.sh [NAME...]
#
# Runs those of regress/bench/NAME.sh, or all, and prints one table. It fails
# if a benchmark could not measure, never because of a figure.
set -u

refuse() {
	echo "$*" >&2
	exit 2
}

known=$(basename -as .sh regress/bench/*.sh)
[ $# -gt 0 ] || mapfile -t names <<<"$known"
for name; do
	grep -qxF -- "$name" <<<"$known" ||
	    refuse "No benchmark is named $name. There are: ${known//$'\n'/ }"
	names+=("$name")
done
[[ ${ROUNDS:=5} =~ ^[1-9][0-9]?$ ]] || refuse "ROUNDS must be 1 to 99."
read -ra contenders <<<"${CONTENDERS:-picket dnsmasq direct}"
for name in "${contenders[@]}"; do
	[[ $name =~ ^(picket|dnsmasq|direct)$ ]] ||
	    refuse "CONTENDERS may hold picket, dnsmasq and direct, not $name."
done

records=$(mktemp)
trap 'rm -f "$records"' EXIT
status=0
for name in "${names[@]}"; do
	echo "BENCH $name" >&2
	timeout -v -k 5 $((120 + 60 * ROUNDS)) bash "regress/bench/$name.sh" \
	    "$ROUNDS" "${contenders[@]}" </dev/null >>"$records" || status=1
done
awk -f regress/bench/lib/table.awk "$records"
[ $status -eq 0 ] || echo "A benchmark failed, so the table is not whole." >&2
exit $status
