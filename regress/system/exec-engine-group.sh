#!/bin/bash
# The command is not in the docker group, nor reaches a socket kept elsewhere.
. regress/harness/system.sh

sed -i /^docker:/d /etc/group
echo "docker:x:4301:$ACCOUNT" >>/etc/group
mock_socket /tmp/rootless/docker.sock
matches docker "$(as_user id -Gn)"
guard_start
expect $ACCOUNT "$(job id -Gn)"
fails job socat -u UNIX:/tmp/rootless/docker.sock -
expect mock "$(as_user socat -u UNIX:/tmp/rootless/docker.sock -)"
