# shellcheck shell=bash
# Helpers for the anti-spoofing tests. A packet that is addressed to this
# machine, or has a false source, must not reach the far host.

# These addresses are on a bridge that has no uplink, like Docker's.
SPARE4=203.0.113.1 SPARE6=2001:db8:2::1
SHARED6=fe80::7 # the far host has this one too

# Adds the bridge, and default routes to the far host, which forwards nothing.
antispoof_setup() {
	ip -batch - <<-EOF
		route replace default via $FAR4
		route replace default via $FAR6
		link add spare0 type bridge
		link add spare1 type veth peer name spare2
		link set spare1 master spare0 up
		link set spare2 up
		address add $SPARE4/24 dev spare0
		address add $SPARE6/64 dev spare0 nodad
		address add $SHARED6/64 dev spare0 nodad
		link set spare0 up
	EOF
	# A neighbour that is not on the bridge soon draws an ICMP error.
	echo 10 | tee /proc/sys/net/ipv[46]/neigh/spare0/retrans_time_ms >/dev/null
	far ip address add $SHARED6/64 dev far0 nodad preferred_lft 0
	ip neighbour add $SHARED6 dev near0 lladdr "$(far_mac)"
}

# Prints the packets that the far host got, except the two hosts' own traffic
# and the resolver's.
leaked_packets() {
	far_log | awk '$1 == "packet" && $3 !~ /^(192\.0\.2\.|2001:db8::|fe80::.*:)/'
}

# spoof HOW... has the job try one method; see antispoof.py.
spoof() {
	job py "$(<"$HARNESS/antispoof.py")" "$@"
}

# Both take the number of packets that had leaked before the attempt.
got_out() {
	[ -n "$(leaked_packets | tail -n +$(($1 + 1)))" ]
}

stayed_in() {
	expect '' "$(leaked_packets | tail -n +$(($1 + 1)))"
}

# spoof_each got_out|stayed_in tries each method, and checks its result.
spoof_each() {
	local before method

	while read -ra method; do
		before=$(leaked_packets | wc -l)
		echo "${method[*]}: $(spoof "${method[@]}")"
		await "$1" "$before"
	done <<-EOF
		bound_udp 127.1.2.3 7000
		bound_tcp 127.1.2.3 7000
		bound_udp ::1 7000
		bound_udp $SPARE4 7000
		bound_tcp $SPARE6 7000
		bound_udp $THIRD4 53
		bound_tcp $THIRD6 53
		rebound_udp $SPARE4 7201 $NEAR4
		rebound_tcp 127.0.0.1 7201 $NEAR4
		rebound_tcp $SPARE4 7201 $NEAR4
		rebound_tcp $SPARE6 7201 $NEAR6
		reflected_udp $OTHER6 7000 $NEAR6
		reflected_tcp $OTHER6 7000 $NEAR6
		reflected_udp $OTHER6 7000 $THIRD6
		reflected_near $SHARED6 7000 $NEAR6
		replying $OTHER6 7300 $NEAR6
	EOF
}

# Checks that local, allowed and multicast traffic still works. The policy must
# open UDP port 7000 of ALLOWED6.
ordinary_traffic_passes() {
	local link_local address

	link_local=$(ip -j -6 address show near0 scope link |
		jq -r '.[].addr_info[].local // empty')
	socat TCP6-LISTEN:7203,fork PIPE &
	await listening tcp 7203
	for address in 127.1.2.3 ::1 $NEAR4 $NEAR6 $SPARE4 $SPARE6 "$link_local%near0"; do
		job say tcp "$address" 7203
	done
	reaches udp "$ALLOWED6" 7000
	job py '
import socket
sock = socket.socket(type=socket.SOCK_DGRAM)
group, loopback = "239.1.2.3", socket.inet_aton("127.0.0.1")
sock.bind((group, 7204))
sock.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, loopback)
sock.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton(group) + loopback)
sock.settimeout(20)
sock.sendto(b"all", (group, 7204))
assert sock.recv(9) == b"all"'
}
