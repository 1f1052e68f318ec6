"""usage: proxy.py STATE

A forward proxy on port 3128. It logs "proxy HOST:PORT" for each CONNECT, and
relays it to that port of the far host itself.
"""

import select
import socket

import server


def relay(client, address, _):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (byte := client.recv(1)):
            return
        head += byte
    target = head.split()[1].decode()
    server.log("proxy", target)
    with socket.create_connection((address, target.split(":")[1])) as origin:
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        peers = {client: origin, origin: client}
        while True:
            ready = select.select(list(peers), [], [])[0][0]
            if not (data := ready.recv(65536)):
                return
            peers[ready].sendall(data)


server.serve_tcp("::", 3128, relay)
server.run()
