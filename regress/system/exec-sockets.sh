#!/bin/bash
# The sockets of Docker, D-Bus, systemd and the name caches are out of reach.
. regress/harness/system.sh

sockets=(/run/{docker.sock,containerd/containerd.sock,podman/podman.sock}
    /run/{dbus/system_bus_socket,systemd/private,nscd/socket}
    /run/systemd/resolve/io.systemd.Resolve
    "/run/user/$ACCOUNT_ID/"{bus,systemd/private,docker.sock})
for path in "${sockets[@]}" $WORK/own.sock; do
	mock_socket "$path"
done
as_user sleep 600 &
outsider=$!

guard_start
for path in "${sockets[@]}"; do
	expect mock "$(as_user socat -u "UNIX:$path" -)"
	for prefix in '' /var "/proc/$outsider/root"; do
		fails job socat -u "UNIX:$prefix$path" -
	done
done
expect mock "$(job socat -u UNIX:$WORK/own.sock -)"
