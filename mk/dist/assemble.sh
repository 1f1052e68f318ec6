#!/bin/sh
# usage: assemble.sh TREE BUILD...
#
# Writes the Action's tree. Each BUILD is named after its architecture.
set -eu
umask 022

tree=$1
shift

# The Action passes the settings of picket.service to systemd-run, which takes
# each name only once. So the lines that add to a "~" list are joined.
unit_properties() {
	awk -F= '
		/^\[/ { inside = $0 == "[Service]" }
		!inside || !/^[A-Z]/ || /^(Environment|Exec)/ { next }
		$1 == last && sub(/^[^~]*~/, " ") { printf "%s", $0; next }
		{ printf "%s%s", last == "" ? "" : "\n", $0; last = $1 }
		END { print "" }
	' mk/picket.service.in
}

rm -rf "$tree"
install -D -m 644 -t "$tree" action.yml LICENSE
install -D -m 644 -t "$tree/action" action/*.mjs
install -D -m 644 -t "$tree/sandbox" sandbox/action.yml sandbox/*.mjs
install -D -m 644 -t "$tree/sandbox/tiers" sandbox/tiers/*.fence
for build; do
	mkdir -p "$tree/bundle/${build##*/}"
	cp -r "$build/bin" "$build/libexec" "$build/sbom.cdx.json" \
	    "$tree/bundle/${build##*/}"
	cp "$build/gvisor/usr/bin/runsc" \
	    "$tree/bundle/${build##*/}/libexec/picket/picket-runsc"
done
cp "$1/THIRD-PARTY.txt" "$tree/bundle"
unit_properties >"$tree/bundle/unit.properties"
sh mk/dist/size.sh "$tree"
sh mk/dist/manifest.sh "$tree"
