"""A DNS client for the queries that dig will not send."""

import socket

import wire


def connect(kind):
    """To the first server in resolv.conf."""
    with open("/etc/resolv.conf") as conf:
        address = next(line.split()[1] for line in conf
                       if line.startswith("nameserver"))
    sock = socket.socket(socket.AF_INET, kind)
    sock.settimeout(30)
    sock.connect((address, 53))
    return sock


def udp():
    return connect(socket.SOCK_DGRAM)


def tcp():
    return connect(socket.SOCK_STREAM)


def exchange(query):
    with udp() as sock:
        sock.send(query)
        return sock.recv(65535)


def summary(reply):
    """Returns the id, the code and the number of answers."""
    ident, flags, _, answers, _, _ = wire.HEADER.unpack_from(reply)
    return ident, wire.RCODES[flags & 15], answers
