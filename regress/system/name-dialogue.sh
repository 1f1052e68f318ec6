#!/bin/bash
# Another protocol need never end a line, and needs only its name in the list.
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

# No web server answers half a line, so this is not held to the limits of a head.
talk(b"ping", b"x" * 40000)
talk(b"{\"id\":1}", b"x" * 40000)

# An answer does not excuse what has begun like a request.
sock = connect()
sock.sendall(b"GET ")
assert sock.recv(4) == b"GET "
assert is_reset(sock, request(BAD)[4:])'
guard_stop

suggests allowed.test 'say tcp allowed.test 443 SSH-2.0-client'
