#!/bin/sh
# usage: manifest.sh TREE
#
# Lists the SHA-256 of each file, in the form that "sha256sum -c" reads.
set -eu

cd "$1"
files=$(find . -type f ! -name SHA256SUMS -printf '%P\n' | LC_ALL=C sort)
echo "$files" | xargs sha256sum >SHA256SUMS
