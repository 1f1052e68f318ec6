"""Many HTTP connections at once, spread over processes for their file limit.

Run as a program, it answers each request on port 80, but hangs up at once at
the address of other.test.
"""

import os
import resource
import select
import socket

from streams import GOOD, request

PROCESSES = 4
DOWN = "198.51.100.20"
REPLY = b"HTTP/1.1 204 No Content\r\n\r\n"

resource.setrlimit(resource.RLIMIT_NOFILE, (8192, 8192))


def ask_at_once(count):
    """Opens all the connections before any sends its request."""
    address = socket.gethostbyname(GOOD)
    reader, writer = os.pipe()
    for _ in range(PROCESSES):
        if os.fork() != 0:
            continue
        socks = [socket.create_connection((address, 80), 40)
                 for _ in range(count // PROCESSES)]
        os.close(writer)
        os.read(reader, 1)
        for sock in socks:
            sock.sendall(request(GOOD))
        os._exit(any(sock.recv(99) != REPLY for sock in socks))
    os.close(writer)
    assert not any([os.wait()[1] for _ in range(PROCESSES)])


def answer(listener):
    poller, conns = select.epoll(), {}
    poller.register(listener, select.EPOLLIN)
    while True:
        for fd, _ in poller.poll():
            if fd == listener.fileno():
                conn = listener.accept()[0]
                if conn.getsockname()[0] != DOWN:
                    conns[conn.fileno()] = conn
                    poller.register(conn, select.EPOLLIN)
                del conn
                continue
            try:
                if conns[fd].recv(999):
                    conns[fd].sendall(REPLY)
            except OSError:
                pass
            del conns[fd]


if __name__ == "__main__":
    listeners = [socket.create_server(("", 80), backlog=8192, reuse_port=True)
                 for _ in range(PROCESSES)]
    for listener in listeners:
        if os.fork() == 0:
            answer(listener)
