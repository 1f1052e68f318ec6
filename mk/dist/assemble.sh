#!/bin/sh
# usage: CACHE=FOLDER assemble.sh TREE BUILD...
#
# Writes the Action's tree. Each BUILD is named after its architecture.
set -eu
umask 022

tree=$1
shift

# The settings of picket.service, for systemd-run. That takes a name once, so
# the lines that add to a "~" list are joined.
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
	cp -r "$build/bin" "$build/libexec" "$build/share" "$tree/bundle/${build##*/}"
	gvisor=$(sh mk/runsc.sh "$(echo "${build##*/}" | sed s/x64/amd64/)")
	cp "$gvisor/usr/bin/runsc" "$tree/bundle/${build##*/}/libexec/picket/picket-runsc"
	cp "$gvisor/usr/share/doc/runsc/copyright" "$tree/bundle/runsc.copyright"
done
unit_properties >"$tree/bundle/unit.properties"
sh mk/dist/size.sh "$tree"
sh mk/dist/manifest.sh "$tree"
