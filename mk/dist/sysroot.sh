#!/bin/sh
# usage: sysroot.sh ARCHITECTURE CACHE
#
# Prints the path of a folder with that architecture's libraries, which it
# unpacks if the cache has none. The machine's own packages stay as they are.
set -eu

packages=$(grep -- '-dev$' mk/packages/build | xargs)
cache=$2
root=$cache/$1-$(echo "$packages" | cat - "$0" | sha256sum | cut -c1-16)

if [ ! -d "$root" ]; then
	mkdir -p "$cache"
	rm -rf "$root.new"
	# shellcheck disable=SC2016 # these are apt's variables
	source=$(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' \
	    'Label: Debian' | head -n 1)
	if [ -z "$source" ]; then
		echo "apt knows no Debian mirror; make dist needs Debian 12" >&2
		exit 1
	fi
	mmdebstrap --quiet --variant=extract --architectures="$1" \
	    --skip=check/qemu --include="$packages" \
	    "${source#* }" "$root.new" "${source% *}" >&2
	# An absolute link would lead out, to this machine's libraries.
	find "$root.new/usr/lib" -name '*.so' -lname '/*' | while read -r link; do
		ln -sfr "$root.new$(readlink "$link")" "$link"
	done
	mv "$root.new" "$root"
fi
echo "$root"
