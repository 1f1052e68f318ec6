#!/bin/bash
# A guarded task's loopback is its own, whatever its policy says, with
# forwarding off and under a FORWARD policy of drop.
. regress/harness/sandbox.sh

far_start
echo 0 >/proc/sys/net/ipv4/ip_forward
nft 'add table inet docker; add chain inet docker forward {
    type filter hook forward priority 0; policy drop; }'
SERVERS='for kind in TCP6-LISTEN UDP6-RECVFROM; do
    socat $kind:$port,fork,ipv6only=0 PIPE & done
    until say tcp ::1 $port && say udp 127.0.0.1 $port; do sleep 0.05; done'
eval "port=8000; $SERVERS" 2>/dev/null

GUARD=first box_start --mode audit <<<"port=8001; $SERVERS; echo ready; sleep 60"
for protocol in tcp udp; do
	fails say $protocol 127.0.0.1 8001
	fails say $protocol ::1 8001
	fails far bash -c "$(declare -f say); say $protocol $NEAR4 8001"
	far bash -c "$(declare -f say); say $protocol $NEAR4 8000"
done

box --allow "$NEAR4:8000" --allow 127.0.0.1:8000 --allow allowed.test:7000 <<-END
	port=8002; $SERVERS
	say tcp allowed.test 7000
	for protocol in tcp udp; do
		for host in 127.0.0.1 ::1 $NEAR4 $NEAR6; do
			say \$protocol \$host 8002
			fails say \$protocol \$host 8000
			fails say \$protocol \$host 8001
		done
	done
END

# Nothing is sent to real metadata addresses, so this reads the rules.
matches 'ip daddr 169.254.0.0/16 goto closed' "$(nft list ruleset)"
matches 'reject' "$(nft list chain inet "$(tables)" closed)"
picket kill first
