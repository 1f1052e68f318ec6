"""usage: quirks.py serve | stray HOST | pool HOST SECONDS

Legitimate connections that confuse connection tracking, and their server.
"""

import socket
import struct
import sys
import threading
import time

STRAY_PORT = 7100
TCP_REPAIR, TCP_REPAIR_QUEUE, TCP_QUEUE_SEQ = 19, 20, 21
RECEIVED, SENT = 1, 2
CLOSE_NOTIFY = b"\x15\x03\x03\x00\x02\x01\x00"


def checksum(data):
    total = sum(struct.unpack(f"!{len(data) // 2}H", data))
    return (-total % 0xffff).to_bytes(2, "big")


def next_number(conn, queue):
    conn.setsockopt(socket.SOL_TCP, TCP_REPAIR, 1)
    conn.setsockopt(socket.SOL_TCP, TCP_REPAIR_QUEUE, queue)
    number = conn.getsockopt(socket.SOL_TCP, TCP_QUEUE_SEQ)
    conn.setsockopt(socket.SOL_TCP, TCP_REPAIR, -1)
    return number


def serve_stray(conn):
    """Sends a segment from beyond the window, and then goes on."""
    conn.recv(100)
    (me, mine), (you, yours) = conn.getsockname(), conn.getpeername()
    head = struct.pack("!HHIIBBH", mine, yours,
                       (next_number(conn, SENT) + 2**26) % 2**32,
                       next_number(conn, RECEIVED) % 2**32, 0x50, 0x10, 500)
    tail = b"\0\0xx"
    pseudo = (socket.inet_aton(me) + socket.inet_aton(you) +
              struct.pack("!HH", socket.SOL_TCP, len(head + tail) + 2))
    with socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.SOL_TCP) as raw:
        raw.bind((me, 0))
        raw.sendto(head + checksum(pseudo + head + tail) + tail, (you, 0))
    conn.sendall(b"done")


def serve_pool(conn):
    conn.recv(1000)
    conn.sendall(b"HTTP/1.1 204 done\r\n\r\n")


def listen(port, serve):
    listener = socket.create_server(("", port))
    while True:
        with listener.accept()[0] as conn:
            serve(conn)


def stray(host):
    conn = socket.create_connection((host, STRAY_PORT), 10)
    conn.sendall(b"go")
    print(conn.recv(100).decode())


def pool(host):
    """Closes the connection long after the server has."""
    conn = socket.create_connection((host, 80), 10)
    conn.sendall(f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
    print(conn.makefile().read(), flush=True)
    time.sleep(float(sys.argv[3]))
    conn.sendall(CLOSE_NOTIFY)


if sys.argv[1] == "serve":
    threading.Thread(target=listen, args=(STRAY_PORT, serve_stray)).start()
    listen(80, serve_pool)
{"stray": stray, "pool": pool}[sys.argv[1]](sys.argv[2])
