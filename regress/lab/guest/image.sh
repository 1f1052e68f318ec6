#!/bin/sh
# usage: image.sh [SUITE]
#
# Prints the path of the guest's root, which it builds if the cache has none
# for this script and the suite's list of packages.
set -eu

here=$(dirname "$0")
cache=${PICKET_LAB_CACHE:-/var/cache/picket-lab}
suite=${1:-trixie}
packages=$here/packages${1:+.$1}
key=$(cat "$0" "$packages" | sha256sum | cut -c1-16)
root=$cache/$suite-$key

# Sets up the accounts, files and modes that a hosted runner has.
configure() {
	chroot "$1" /bin/sh -eu <<-'END'
		useradd -m -u 1001 -s /bin/bash \
		    -G adm,users,docker,systemd-journal runner
		echo 'runner ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/runner
		chmod 644 /etc/sudoers.d/runner
		chmod 750 /etc/sudoers.d
		mkdir -p /opt/hca /opt/hostedtoolcache /usr/lib/jvm \
		    /usr/local/lib/node_modules
		bin=/home/runner/actions-runner/cached/bin
		mkdir -p $bin /home/runner/work
		cp /usr/bin/python3 /opt/hca/hosted-compute-agent
		cp /usr/bin/python3 $bin/Runner.Listener
		cp /usr/bin/python3 $bin/Runner.Worker
		chown -R runner: /home/runner
		chmod -R 777 /opt /usr/share /usr/local/bin /usr/lib/jvm \
		    /usr/local/lib/node_modules
		ln -sf ../run/systemd/resolve/stub-resolv.conf /etc/resolv.conf
		echo guest >/etc/hostname
		echo '127.0.1.1 guest' >>/etc/hosts
		ln -s /dev/null /etc/systemd/system/console-getty.service

		mkdir -p /srv/box/bin /srv/box/etc /srv/box/tmp
		cp /usr/bin/busybox /srv/box/bin
		chroot /srv/box /bin/busybox --install -s /bin
		tar -C /srv/box -cf /srv/box.tar .
		rm -r /srv/box
	END
}

build() {
	# shellcheck disable=SC2016 # these are apt's variables
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' |
		head -n 1)
	if [ -z "$mirror" ]; then
		echo "apt knows no Debian mirror; run apt-get update" >&2
		exit 1
	fi
	# mmdebstrap ignores the machine's apt settings, which say whether to
	# check the dates of that mirror's index.
	dates=$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date)
	rm -rf --one-file-system "$root.new"
	mmdebstrap --quiet --variant=apt --include="$(xargs <"$packages")" \
	    ${dates:+"--aptopt=$dates"} \
	    --dpkgopt='path-exclude=/usr/share/doc/*' \
	    --dpkgopt='path-exclude=/usr/share/locale/*' \
	    --dpkgopt='path-exclude=/usr/share/man/*' \
	    "$suite" "$root.new" "$mirror"
	configure "$root.new"
	mv "$root.new" "$root"
}

# The image has folders that all may write, so only root may reach it.
install -d -m 700 "$cache"
if [ ! -d "$root" ]; then
	exec 9>"$cache/$suite.lock"
	flock 9
	[ -d "$root" ] || build >&2
fi
echo "$root"
