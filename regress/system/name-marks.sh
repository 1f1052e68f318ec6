#!/bin/bash
# Picket preserves the conntrack mark bits of other firewalls, and clearing its
# own bits opens nothing.
. regress/harness/names.sh

# theirs PRIORITY STATEMENT installs the table of another firewall, with that
# statement.
theirs() {
	nft -f - <<-EOF
		table inet theirs
		delete table inet theirs
		table inet theirs {
		  chain mark_it {
		    type filter hook output priority $1
		    tcp dport 443 $2
		  }
		  chain watch {
		    type filter hook postrouting priority 0
		    tcp dport 443 tcp flags psh ct mark & 0x0fffffff != 0x0abcdef1 drop
		    tcp dport 443 tcp flags psh meta mark != 0 drop
		  }
		}
	EOF
}

check='
passes(hello(GOOD), b"more", bytes(100000))
refused(hello(BAD))'

far_start
sink_start
guard_start --allow allowed.test
for priority in -150 0; do
	for how in 'ct mark set ct mark | 0x0abcdef1' 'ct mark set 0x0abcdef1' \
	    'ct state new ct mark set 0x0abcdef1'; do
		theirs $priority "$how"
		streams "$check"
	done
done
nft delete table inet theirs

# A new connection on the ports of an open one is checked afresh.
streams '
def from_port():
    sock = unconnected()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    sock.bind(("", 30000))
    sock.connect((GOOD, 443))
    return sock

for _ in range(20):
    with from_port() as sock:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER,
                        struct.pack("ii", 1, 0))
        send(sock, hello(GOOD))
passes(hello(GOOD))
refused(hello(BAD), sock=from_port())'

# Two guards that reach one address each allow only their own names.
zone <<<"second.test 60 A $ALLOWED4"
GUARD=second guard_start --allow second.test
GUARD=second streams '
passes(hello("second.test"), host="second.test")
assert is_reset(connect(host="second.test"), hello(GOOD))'
streams 'passes(hello(GOOD)); refused(hello("second.test"))'
as_user env PYTHONPATH="$HARNESS" python3 -Bc \
    'from streams import *; passes(hello(BAD))'
