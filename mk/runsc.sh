#!/bin/sh
# usage: CACHE=FOLDER runsc.sh ARCHITECTURE
#
# Prints the path of a folder with the pinned runsc package of Debian, its files
# and its licences, which it fetches if the cache has none. Debian 12 has it
# only among the backports, so apt gets a list of sources of its own, and the
# machine's stays as it is.
set -eu

VERSION='0.0~20240729.0-4~bpo12+2'
arch=$1
case $arch in
amd64) digest=afdde883e3876ea807e19c708d4432674a20cb10186a7a5b554d62f38ea8de46 ;;
arm64) digest=b984477f968f9dfe15564d19f6654863327e01244935526d8eecd1741a0bd49d ;;
esac
root=${CACHE:?}/runsc-$digest

apt() {
	apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" \
	    -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists" \
	    -o "Dir::Cache=$work" -o Dir::State::Status=/dev/null \
	    -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" \
	    -o APT::Sandbox::User= "$@" >&2
}

check() {
	[ "$(sha256sum <"$1")" != "$digest  -" ] || return 0
	echo "$1 is not the runsc that mk/runsc.sh pins." >&2
	exit 1
}

# The package has gVisor's licence, but not those of the Go libraries in it.
licences() {
	cat root/usr/share/doc/runsc/copyright
	# shellcheck disable=SC2046 # a list of words
	apt source --download-only --diff-only --only-source \
	    $(dpkg-deb -f root/runsc.deb Built-Using | sed 's/([^)]*),*//g')
	for packaging in *.debian.tar.*; do
		printf '\n======== %s\n\n' "${packaging%%_*}"
		tar -xOf "$packaging" debian/copyright
	done
}

if [ ! -d "$root" ]; then
	# shellcheck disable=SC2016 # these are apt's variables
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' |
		head -n 1)
	if [ -z "$mirror" ]; then
		echo "apt knows no Debian mirror; run apt-get update" >&2
		exit 1
	fi
	mkdir -p "$CACHE"
	work=$(mktemp -d "$root.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	mkdir -p lists/partial root
	from="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror"
	printf '%s main\n' "deb $from bookworm-backports" \
	    "deb-src $from bookworm-backports" "deb-src $from bookworm" >sources.list
	apt update
	apt download "runsc=$VERSION"
	mv runsc_*.deb root/runsc.deb
	check root/runsc.deb
	dpkg-deb -x root/runsc.deb root
	export LC_ALL=C
	licences >root/licences
	mv -T root "$root" || [ -d "$root" ]
fi
check "$root/runsc.deb"
echo "$root"
