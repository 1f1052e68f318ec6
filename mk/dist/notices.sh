#!/bin/sh
# usage: notices.sh BUILD ROOT ARCHIVE...
#
# Writes into BUILD the SBOM and the licences of BUILD/gvisor and of those
# archives, whose packages are installed or unpacked in ROOT.
set -eu
export LC_ALL=C

out=$1 gvisor=$1/gvisor docs=${2%/}/usr/share/doc
shift 2

# Prints "PACKAGE LICENCE", once for each package.
packages() {
	for archive; do
		grep -oP "^$archive\t+\K.*" mk/dist/components || {
			echo "mk/dist/components does not list lib$archive." >&2
			exit 1
		}
	done
}

# An unpacked package is in no database, but its log names its source.
components() {
	echo "$list" | while read -r package licence; do
		zcat "$docs/$package/changelog.Debian.gz" |
			sed -n "1s/^\(.*\) (\(.*\)) .*/\1 \2 $licence/p"
	done
}

heading() {
	printf '\n======== %s\n\n' "$1"
}

list=$(packages "$@")
list=$(echo "$list" | sort -u)

{
	cat mk/dist/notice.txt
	for package in $(echo "$list" | cut -f1); do
		heading "$package"
		cat "$docs/$package/copyright"
	done
	heading runsc
	cat "$gvisor/licences"
	for licence in Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3 MPL-2.0; do
		heading "/usr/share/common-licenses/$licence"
		cat "/usr/share/common-licenses/$licence"
	done
} >"$out/THIRD-PARTY.txt"

components | jq -Rn -f mk/dist/sbom.jq --arg version "$(cat VERSION)" \
    --arg runsc "$(dpkg-deb -f "$gvisor/runsc.deb" Version)" \
    --arg digest "$(sha256sum <"$gvisor/usr/bin/runsc" | cut -c1-64)" \
    --arg inside "$(dpkg-deb -f "$gvisor/runsc.deb" Built-Using)" \
    --argjson count "$(echo "$list" | wc -l)" >"$out/sbom.cdx.json"
