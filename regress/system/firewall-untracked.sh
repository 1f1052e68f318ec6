#!/bin/bash
# Loopback connections stay out of conntrack, unless another table translates
# them. A full conntrack table is a finding.
. regress/harness/system.sh

entries() {
	grep -cE "$1" /proc/net/nf_conntrack || :
}

nat() {
	nft "add rule ip theirs $*"
}

far_start
for port in 7100 7101 7102 7103; do
	socat TCP6-LISTEN:$port,fork PIPE &
	await listening tcp $port
done
echo 1 >/proc/sys/net/ipv4/conf/all/route_localnet
nft -f - <<-EOF
	table ip theirs {
	  chain out { type nat hook output priority -100; }
	  chain post { type nat hook postrouting priority 100; oif near0 ip saddr 127.0.0.0/8 masquerade; }
	}
EOF
nat out tcp dport 7200 dnat to $ALLOWED4:7000
mkfifo older
socat - TCP:127.0.0.1:7200 <older >older.out &
exec {older}>older
echo before >&$older
await grep -q before older.out

guard_start
job py '
import socket
for family, address in (socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1"):
    listener = socket.create_server((address, 7300), family=family)
    for _ in range(2000):
        with socket.create_connection((address, 7300)) as client:
            with listener.accept()[0] as server:
                client.sendall(b"x")
                assert server.recv(1) == b"x"'
expect 0 "$(entries 'ASSURED.*dport=7300|dport=7300.*ASSURED')"
between 0 400 "$(entries dport=7300)"
await not grep -q dport=7300 /proc/net/nf_conntrack

# Each kind of NAT works, also where it is new on a port that was in use.
for port in 7100 7101 7102; do
	job say tcp 127.0.0.1 $port
done
nat out tcp dport 7100 dnat to $ALLOWED4:7000
nat out tcp dport 7101 redirect to 7103
nat post tcp dport 7102 snat to 127.0.0.9
for _ in 1 2 3; do
	job say tcp 127.0.0.1 7100 published
	job say tcp 127.0.0.1 7101
	job say tcp 127.0.0.1 7102
	job say tcp 127.0.0.1 7103
	job say tcp 127.0.0.1 7200
	matches "status: REFUSED" "$(job ask +tcp @127.0.0.1 other.test)"
done
far_got 'tcp [^ ]+ 7000 published'
# A translated connection may come from the port of an earlier plain server.
job py '
import socket, struct
with socket.create_server(("127.0.0.1", 7301)) as listener:
    with socket.create_connection(("127.0.0.1", 7301)) as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
sock = socket.create_connection(("127.0.0.1", 7101), 20, ("127.0.0.1", 7301))
sock.sendall(b"x")
assert sock.recv(1) == b"x"'
echo after >&$older
await grep -q after older.out
guard_stop
report '.findings == []'

# The limit is the kernel's, but each network namespace has its own count.
limit=$(</proc/sys/net/netfilter/nf_conntrack_max)
[ "$limit" -le 300000 ] || exit 0
guard_start
job py '
import socket, sys
sock = socket.socket(type=socket.SOCK_DGRAM)
for i in range(int(sys.argv[1]) + 100):
    try:
        sock.sendto(b"", (f"127.1.0.{i // 50000}", 1024 + i % 50000))
    except OSError:
        break' "$limit"
conntrack -F
guard_stop
report '.violations == 0 and [.findings[].code] == ["conntrack_full"]'
