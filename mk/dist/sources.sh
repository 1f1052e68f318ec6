#!/bin/sh
# usage: sources.sh SBOM... >TAR
#
# Fetches the Debian sources of what the SBOMs list under a licence that asks
# for them. apt gets lists of its own, and the machine's stay as they are.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/sources"

apt() {
	apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" \
	    -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists" \
	    -o "Dir::Cache=$work" -o APT::Sandbox::User= "$@" >&2
}

wanted=$(jq -rn '[inputs.components[] | select(.licenses[]?.expression |
    test("GPL|MPL")) | "\(.name)=\(.version)"] | unique[]' "$@")
# shellcheck disable=SC2016 # these are apt's variables
apt-get indextargets --format 'deb-src $(REPO_URI) $(CODENAME) main' \
    'Origin: Debian' | sort -u >"$work/sources.list"
apt update
cd "$work/sources"
# shellcheck disable=SC2086 # a list of words
apt source --download-only --only-source $wanted
tar -c --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -- *
