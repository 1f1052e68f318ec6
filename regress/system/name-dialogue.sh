#!/bin/bash
# A protocol other than HTTP and TLS may never send a newline, and needs only
# its host name in the allowlist.
. regress/harness/names.sh

far_start
PYTHONPATH=$HARNESS far python3 -BS -c 'import server
def echo(conn, address, port):
    while data := conn.recv(65536):
        conn.sendall(data)
server.serve_tcp("::", 443, echo)
server.run()' "$STATE"

guard_start --allow allowed.test
streams '
def talk(*pieces):
    with connect() as sock, sock.makefile("rb") as stream:
        for piece in pieces:
            sock.sendall(piece)
            assert stream.read(len(piece)) == piece

# No web server answers an incomplete line, so the limits on a request head do
# not apply here.
talk(b"ping", b"x" * 40000)
talk(b"{\"id\":1}", b"x" * 40000)

# A reply from the server does not exempt data that began like an HTTP request.
sock = connect()
sock.sendall(b"GET ")
assert sock.recv(4) == b"GET "
assert is_reset(sock, request(BAD)[4:])'
guard_stop

suggests allowed.test 'say tcp allowed.test 443 SSH-2.0-client'
