#!/bin/bash
# The Action works with "start: main", with packages installed first, and with
# Docker kept but guarded.
. regress/lab/action/lib.sh

# The only apt source of the guest has a single package.
mkdir -p deb/{DEBIAN,usr/bin} $DISK/srv/apt
printf '%s\n' 'Package: lab-tool' 'Version: 1' 'Architecture: all' \
    'Maintainer: none' 'Description: none' >deb/DEBIAN/control
install /dev/stdin deb/usr/bin/lab-tool <<<'echo tool ran'
dpkg-deb --build deb $DISK/srv/apt/tool.deb
cat deb/DEBIAN/control - >$DISK/srv/apt/Packages <<EOF
Filename: tool.deb
Size: $(stat -c %s $DISK/srv/apt/tool.deb)
SHA256: $(sha256sum <$DISK/srv/apt/tool.deb | cut -c -64)
EOF
rm -f $DISK/etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/srv/apt ./' >$DISK/etc/apt/sources.list
echo 'DPkg::Pre-Invoke { "printenv NEEDRESTART_SUSPEND"; };' >$DISK/etc/apt/apt.conf.d/99lab

far_start
profile_zone
boot
import_box

# To apt this could be a pattern that matches the package.
fails stage pre INPUT_APT_PACKAGES=lab.too
logged 'apt_packages: .*Unable to locate package lab.too'
expect '' "$(tables)"

workflow docker
logged 'tool ran'
far_got "tcp [^ ]+ 7000 from-box"
far_never "leak|$OTHER4"
record ".controls.containers == \"preserved_unsafe\" and .result == \"warning\"
    and row(\"$OTHER4\"; \"blocked\")"
