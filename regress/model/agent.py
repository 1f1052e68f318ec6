"""Runs as the job, and makes the socket calls that driver.py sends it.

A line of input is a list: the socket's number, a method and its arguments. The
reply is the error's name, or "ok".
"""

import ast
import ctypes
import errno
import socket
import struct
import sys

libc = ctypes.CDLL(None)
sockets = {}


def create(number, *kind):
    sockets[number] = socket.socket(*kind)
    sockets[number].setblocking(False)


def disconnect(number):
    """Python cannot name the address family AF_UNSPEC."""
    libc.connect(sockets[number].fileno(), bytes(16), 16)


def accept(number):
    """The connection takes the listener's place."""
    sockets[number] = sockets[number].accept()[0]
    sockets[number].setblocking(False)


def look_up(_, server, query):
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.settimeout(20)
        sock.sendto(query, (server, 53))
        sock.recv(512)


def close_all(_, abort):
    for sock in sockets.values():
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER,
                        struct.pack("ii", abort, 0))
        sock.close()
    sockets.clear()


def call(number, method, *arguments):
    if method in globals():
        globals()[method](number, *arguments)
    else:
        getattr(sockets[number], method)(*arguments)


for line in sys.stdin:
    try:
        call(*ast.literal_eval(line))
        print("ok", flush=True)
    except KeyError:  # the kernel lacks that kind of socket
        print("EBADF", flush=True)
    except OSError as error:
        print(errno.errorcode.get(error.errno, error), flush=True)
