#!/bin/bash
# A daemon that starts or restarts during the command is out of reach as well.
. regress/harness/system.sh

mock_socket /run/dbus/system_bus_socket
guard_start
rm -r /run/dbus
for path in /run/{docker.sock,dbus/system_bus_socket,user/$ACCOUNT_ID/bus}; do
	mock_socket "$path"
	expect mock "$(as_user socat -u "UNIX:$path" -)"
	fails job socat -u "UNIX:$path" -
done
