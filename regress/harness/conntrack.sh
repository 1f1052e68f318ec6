# shellcheck shell=bash disable=SC2034,SC2153
# For the tests of how long conntrack keeps a connection, under each kind of
# guard.

# Starts servers on ports 80 and 5432 that echo what they got 3 seconds after a
# "!" or the stream's end. Cuts this namespace's TCP timeouts to 1 second.
late_start() {
	local state

	PYTHONPATH=$HARNESS far python3 -BS -c 'import server, time
def late(conn, address, port):
    data = b""
    while not data.endswith(b"!") and (more := conn.recv(999)):
        data += more
    time.sleep(3)
    conn.sendall(data)
for port in 80, 5432:
    server.serve_tcp("::", port, late)
server.run()' "$STATE"
	for state in established fin_wait close_wait unacknowledged max_retrans; do
		echo 1 >/proc/sys/net/netfilter/nf_conntrack_tcp_timeout_$state
	done
}

# This script makes a half-closed connection to each port, and 20 to loopback.
HALF_CLOSED='python3 - <<END
import socket
request = b"GET / HTTP/1.1\r\nHost: allowed.test\r\n\r\n"
for port in 80, 5432:
    sock = socket.create_connection(("allowed.test", port), 20)
    sock.sendall(request)
    sock.shutdown(socket.SHUT_WR)
    assert sock.recv(99) == request
listener = socket.create_server(("127.0.0.1", 7300))
for _ in range(20):
    with socket.create_connection(("127.0.0.1", 7300), 20) as sock:
        sock.sendall(b"x")
        assert listener.accept()[0].recv(1) == b"x"
END'

# Asserts that conntrack has no answered connection to that loopback port.
untracked() {
	lacks 'dport=7300.*ASSURED' "$(cat /proc/net/nf_conntrack)"
}
