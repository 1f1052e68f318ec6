#!/bin/sh
# usage: notices.sh FOLDER ROOT ARCHIVE...
#
# Writes into FOLDER the SBOM and the licences of those archives, whose packages
# are installed or unpacked in ROOT.
set -eu
export LC_ALL=C

out=$1 docs=${2%/}/usr/share/doc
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
mkdir -p "$out"

{
	cat mk/dist/notice.txt
	for package in $(echo "$list" | cut -f1); do
		heading "$package"
		cat "$docs/$package/copyright"
	done
	for licence in Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3 MPL-2.0; do
		heading "/usr/share/common-licenses/$licence"
		cat "/usr/share/common-licenses/$licence"
	done
} >"$out/THIRD-PARTY.txt"

components | jq -Rn -f mk/dist/sbom.jq --arg version "$(cat VERSION)" \
    --argjson count "$(echo "$list" | wc -l)" >"$out/sbom.cdx.json"
