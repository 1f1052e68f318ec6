#!/bin/bash
# The machine's own NAT may send the nameserver's traffic elsewhere, as Docker
# does in a container.
. regress/harness/system.sh

far_start
zone <<<"www.wild.test 60 A $ALLOWED4"
socat UDP4-RECVFROM:5300,bind=127.0.0.11,fork UDP4:$UPSTREAM4:53 &
await listening udp 5300
nft -f - <<EOF
table ip machine {
	chain output {
		type nat hook output priority -100
		ip daddr 127.0.0.11 udp dport 53 dnat to 127.0.0.11:5300
		ip daddr 198.18.9.9 dnat to $UPSTREAM4
	}
}
EOF
for server in 127.0.0.11 198.18.9.9; do
	echo "nameserver $server" >/etc/resolv.conf
	guard_start --allow '*.wild.test:7000'
	reaches tcp www.wild.test 7000
	expect REFUSED "$(job rcode @$server other.test)"
	fails in_cgroup setpriv --reuid 65520 dial-glibc 198.18.9.9 7001 secret
	guard_stop
done
far_never 'other.test|7001'
