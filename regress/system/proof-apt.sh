#!/bin/bash
# apt-get passes with the list from its audit, SRV questions and all.
. regress/harness/system.sh

far_start
mirror_start http://files.test:8080
printf '%s\n' 'Package: demo' 'Version: 1.0' 'Architecture: all' \
    'Filename: demo.deb' 'Size: 1' >"$FILES/Packages"
as_user mkdir -p apt/{etc/apt/{apt.conf,preferences}.d,var/{lib,cache}/apt}
echo 'deb [trusted=yes] http://registry.test/ ./' >apt/etc/apt/sources.list
echo "Dir \"$WORK/apt\"; Acquire::Retries 0;" >apt.conf
export APT_CONFIG=$WORK/apt.conf

update='rm -rf apt/var/lib/apt/lists; apt-get -qq --error-on=any update'
suggests 'files.test:8080 registry.test:80' "$update; apt-cache show demo"
report 'row("_http._tcp.registry.test"; "would_block")'
GUARD=blocking report '[.network[].destination] | sort ==
    ["files.test", "registry.test"]'

# Block mode never sees the connection, but the SRV question names the port.
fails guard_script "$update"
report 'row("registry.test"; "blocked").allow == ["registry.test:80"]'
