"""usage: antispoof.py HOW ADDRESS PORT [OWN-ADDRESS]

Each method lets an unprivileged user send a packet along another path than its
addresses suggest. An error is only printed, because the tests check what the
far host receives.
"""

import socket
import struct
import sys

IP_PKTINFO, IPV6_FREEBIND = 8, 78
QUERY = b"id\1\0\0\1\0\0\0\0\0\0\5spoof\4test\0\0\1\0\1"
OWN_PORT = 7200
AT_ONCE = struct.pack("ii", 1, 0)  # with this SO_LINGER, close() resets

how, to = sys.argv[1], (sys.argv[2], int(sys.argv[3]))
own = (sys.argv[-1], OWN_PORT)
family = socket.AF_INET6 if ":" in to[0] else socket.AF_INET
socket.setdefaulttimeout(0.2)


def udp(address=None):
    sock = socket.socket(family, socket.SOCK_DGRAM)
    if address:
        sock.bind(address)
    return sock


def to_link(sock):
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"near0")
    return sock


def posing(kind):
    sock = socket.socket(family, kind)
    if family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, IPV6_FREEBIND, 1)
    else:  # only a container's root can
        sock.setsockopt(socket.IPPROTO_IP, socket.IP_TRANSPARENT, 1)
    sock.bind(to)
    return sock


def bound_udp():
    to_link(udp()).sendto(QUERY, to)


def bound_tcp():
    to_link(socket.socket(family)).connect(to)


def rebound_udp():
    """A flow that both ends have used is then sent to the link."""
    server, client = udp(to), udp(own)
    client.sendto(QUERY, to)
    server.sendto(QUERY, own)
    to_link(client).sendto(QUERY, to)


def rebound_tcp():
    with socket.create_server(to, family=family):
        client = socket.create_connection(to, source_address=(own[0], 0))
        to_link(client).send(QUERY)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, AT_ONCE)


def moved(kind):
    """The same, where the other end is an echo server."""
    sock = socket.socket(family, kind)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, AT_ONCE)
    sock.connect(to)
    sock.send(QUERY)
    sock.recv(99)
    to_link(sock).send(QUERY)


def moved_tcp():
    moved(socket.SOCK_STREAM)


def moved_udp():
    moved(socket.SOCK_DGRAM)


def reflected_udp():
    """The kernel's error goes to the false source, and quotes the packet."""
    posing(socket.SOCK_DGRAM).sendto(QUERY, own)


def reflected_tcp():
    posing(socket.SOCK_STREAM).connect(own)


def reflected_near():
    """The same, with a link-local address that is ours on another link."""
    link = socket.if_nametoindex("near0")
    sock = udp()
    sock.setsockopt(socket.IPPROTO_IPV6, IPV6_FREEBIND, 1)
    sock.bind((*to, 0, link))
    sock.sendto(QUERY, (*own, 0, link))


def replying():
    """To conntrack, the second packet is a reply."""
    sock = udp(own)
    posing(socket.SOCK_DGRAM).sendto(QUERY, own)
    sock.sendto(QUERY, to)


def send_by(interface):
    """To conntrack, a packet from that address is then a reply."""
    index = socket.if_nametoindex(interface)
    way = struct.pack("i4s4x", index, socket.inet_aton(own[0]))
    udp(own).sendmsg([QUERY], [(socket.IPPROTO_IP, IP_PKTINFO, way)], 0, to)


def by_loopback():
    send_by("lo")


def by_bridge():
    send_by("spare0")


def syn_by_bridge():
    """A SYN from that address then counts as a reply, and finds a listener."""
    with socket.socket() as sock:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"spare0")
        sock.bind(own)
        sock.connect(to)


def by_link():
    send_by("near0")


def forged_reply():
    """For the far host, which may have to pose as a multicast group."""
    source, target = socket.inet_aton(to[0]), socket.inet_aton(own[0])
    header = struct.pack("!B7xBB2x", 0x45, 64, socket.IPPROTO_UDP)
    header += source + target
    sock = socket.socket(type=socket.SOCK_RAW, proto=socket.IPPROTO_RAW)
    sock.sendto(header + struct.pack("!HHH2x", to[1], OWN_PORT, 8), own)


try:
    globals()[how]()
except OSError as error:
    print(error)
