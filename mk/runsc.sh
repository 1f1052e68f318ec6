#!/bin/sh
# usage: CACHE=FOLDER runsc.sh ARCHITECTURE
#
# Prints the path of a folder with Debian's runsc package, and its files, which
# it fetches if the cache has none. Debian 12 has it only among the backports,
# so apt gets a list of sources of its own, and the machine's stays as it is.
set -eu

SUITE=bookworm-backports
cache=${CACHE:?}
root=$cache/runsc-$SUITE-$1

if [ ! -d "$root" ]; then
	# shellcheck disable=SC2016 # these are apt's variables
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' |
		head -n 1)
	if [ -z "$mirror" ]; then
		echo "apt knows no Debian mirror; run apt-get update" >&2
		exit 1
	fi
	mkdir -p "$cache"
	work=$(mktemp -d "$root.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	mkdir -p lists/partial root
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
	    "$mirror $SUITE main" >sources.list
	for command in update 'download runsc'; do
		# shellcheck disable=SC2086 # the command is two words
		apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" \
		    -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists" \
		    -o "Dir::Cache=$work" -o Dir::State::Status=/dev/null \
		    -o "APT::Architecture=$1" -o "APT::Architectures=$1" \
		    -o APT::Sandbox::User= $command >&2
	done
	dpkg-deb -x runsc_*.deb root
	mv runsc_*.deb root/runsc.deb
	mv -T root "$root" || [ -d "$root" ]
fi
echo "$root"
