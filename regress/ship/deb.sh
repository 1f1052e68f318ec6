#!/bin/bash
# The package is clean, works on a clean machine, and leaves nothing behind.
# deadline: 240
. regress/ship/lib.sh

cp "$SOURCE/$BUILD/picket_$(<$SOURCE/VERSION)_$(dpkg --print-architecture).deb" \
    $DISK/srv/picket.deb
lintian --allow-root --fail-on error,warning $DISK/srv/picket.deb

far_start
boot
rm $DISK/etc/dpkg/dpkg.cfg.d/*mmdebstrap # which leaves out manuals
before=$(files)
guest dpkg -i /srv/picket.deb
expect '' "$(guest dpkg --verify picket)"
whole /usr
guards picket guest
guest systemctl -q enable picket

guest dpkg --purge picket
gone "$before"
