#!/bin/bash
# The guest is like a hosted runner, and unguarded it can do all that the other
# tests see refused.
. regress/lab/guest/lab.sh

far_start
boot

expect running "$(guest systemctl is-system-running)"
expect 0 "$(step 'sudo -n id -u')"
expect 'runner adm users docker systemd-journal' "$(step 'id -Gn')"
step 'touch /opt/new /usr/local/bin/new /usr/share/dbus-1/system.d/new'
exits 3 step 'exit 3'
expect value "$(step 'printenv NAME' NAME=value)"

tree=$(guest ps -o comm= --forest -u runner -U runner -C sleep)
matches 'hosted-compute-.* sudo.* sleep' "${tree//$'\n'/ }"
matches 'hosted-compute-.* Runner.Listener.* Runner.Worker' "${tree//$'\n'/ }"
# shellcheck disable=SC2016
matches '/bin/Runner.Worker$' "$(step 'readlink /proc/$PPID/exe')"
worker 'import socket; socket.gethostbyname("other.test")'

expect $ALLOWED4 "$(job lookup allowed.test)"
matches 127.0.0.53 "$(job ask allowed.test)"
reaches tcp allowed.test 7000
matches "^packet tcp $ALLOWED4 7000|^packet tcp $ALLOWED6 7000" "$(far_log)"

import_box
expect hello "$(step "docker run --rm box sh -c \
    '(echo hello; sleep 0.2) | nc -w 5 other.test 7000'")"

power_off
boot
step 'test -e /opt/new && docker info >/dev/null'
