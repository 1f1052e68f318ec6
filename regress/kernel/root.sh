#!/bin/sh
# usage: root.sh ARCHITECTURE PACKAGE...
#
# Prints the path of a folder into which those packages of Debian 12, and what
# they depend on, are unpacked. No program of theirs is run.
set -eu

arch=$1
shift
cache=${CACHE:-/var/cache/picket-tools}
root=$cache/guest-$arch-$(echo "$*" | sha256sum | cut -c1-16)

if [ ! -d "$root" ]; then
	mkdir -p "$cache"
	rm -rf "$root.new"
	# shellcheck disable=SC2016 # these are apt's variables
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' |
		head -n 1)
	mmdebstrap --quiet --variant=extract --architectures="$arch" \
	    --skip=check/qemu --include="$*" bookworm "$root.new" "$mirror" >&2
	# Or the guest would compile Python's library anew for each test.
	/usr/bin/python3 -m compileall -qq "$root.new/usr/lib"/python3* || :
	mv "$root.new" "$root"
fi
echo "$root"
