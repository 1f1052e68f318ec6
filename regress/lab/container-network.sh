#!/bin/bash
# Containers on any bridge are under the policy, and still reach each other.
. regress/lab/guest/lab.sh

# send NETWORK HOST PORT prints what comes back.
send() {
	step "docker run --rm --network $1 box sh -c \
	    '(echo hello; sleep 0.2) | nc -w 3 $2 $3'" 2>&1 || :
}

from_far() {
	far socat -t 2 - "TCP:$NEAR4:$1,connect-timeout=2" <<<word || :
}

start_server() {
	step "docker run -d $* box nc -ll -p 7000 -e cat" >/dev/null
}

far_start
boot
import_box
start_server --name early -p 7100:7000
engine=$(guest systemctl show -p MainPID docker)
run_start --container-policy unsafe_preserve --allow allowed.test:7000
step 'docker network create late' >/dev/null
start_server --name db --network late -p 7101:7000

for network in bridge late; do
	expect hello "$(send $network allowed.test 7000)"
	lacks hello "$(send $network secret.test 7000)"
	lacks hello "$(send $network $OTHER4 7000)"
done
far_never "secret.test|$OTHER4"
expect "$engine" "$(guest systemctl show -p MainPID docker)"
fails guest test -e /etc/docker/daemon.json

expect hello "$(send late db 7000)"
early=$(step "docker inspect -f '{{.NetworkSettings.IPAddress}}' early")
expect hello "$(send bridge "$early" 7000)"
job say tcp "$early" 7000
job say tcp 127.0.0.1 7101
expect word "$(from_far 7100)"
expect '' "$(from_far 7101)"
reported "row(\"secret.test\"; \"blocked\") and row(\"$OTHER4\"; \"blocked\")"
power_off

# Audit mode stops nothing, and learns a container's names too.
ip -o link show type bridge | cut -d : -f 2 | xargs -rn 1 ip link delete
boot
run_start --mode audit
expect hello "$(send bridge other.test 7000)"
reported 'row("other.test"; "would_block") | any(.activities[]; .port == 7000)'
power_off

# Without docker-proxy, a port on 127.0.0.1 is published by DNAT alone.
ip -o link show type bridge | cut -d : -f 2 | xargs -rn 1 ip link delete
mkdir -p "$DISK/etc/docker"
echo '{ "userland-proxy": false }' >"$DISK/etc/docker/daemon.json"
boot
import_box
run_start --container-policy unsafe_preserve
fails job say tcp 127.0.0.1 7102
start_server -p 127.0.0.1:7102:7000
await job say tcp 127.0.0.1 7102
job say tcp 127.0.0.1 7102
