"""The job's peers, and a capture of all that reaches the far host."""

import collections
import contextlib
import ctypes
import select
import socket
import struct

import cases
import policy

CLONE_NEWNET = 0x40000000
ETH_P_ALL, ETH_P_IP, ETH_P_IPV6 = 3, 0x0800, 0x86dd
SO_RCVBUFFORCE = 33
PROTOCOLS = {1: "icmp", 2: "igmp", 6: "tcp", 17: "udp", 58: "icmp6"}
HOP_BY_HOP, ROUTING, FRAGMENT, OPTIONS = 0, 43, 44, 60
ICMP_ERRORS, ICMP6_ERRORS_END = (3, 5, 11, 12), 128

# "body" starts at the transport header.
Packet = collections.namedtuple("Packet", "address protocol port body")


@contextlib.contextmanager
def inside(name):
    """Sockets that are made here belong to that network namespace."""
    setns = ctypes.CDLL(None).setns
    with open("/run/netns/near") as home, open(f"/run/netns/{name}") as there:
        assert setns(there.fileno(), CLONE_NEWNET) == 0
        yield
        assert setns(home.fileno(), CLONE_NEWNET) == 0


def bound(kind, address, port):
    """The socket ends with a reset, so that nothing of it lingers."""
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET,
                         kind | socket.SOCK_NONBLOCK)
    for option in socket.SO_REUSEADDR, socket.SO_REUSEPORT:
        sock.setsockopt(socket.SOL_SOCKET, option, 1)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER,
                    struct.pack("ii", 1, 0))
    sock.setsockopt(socket.IPPROTO_IP, cases.IP_FREEBIND, 1)
    sock.bind((address, port))
    return sock


class Peers:
    """The far host and the container listen on the ports that a case uses, but
    for 53, where the far host has nsd."""

    def __init__(self):
        self.listeners, self.sinks, self.senders = [], [], []
        for name in "far", "box":
            with inside(name):
                for port in set(policy.PORTS) - {53}:
                    self.sinks.append(bound(socket.SOCK_DGRAM, "::", port))
                    listener = bound(socket.SOCK_STREAM, "::", port)
                    listener.listen()
                    self.listeners.append(listener)

    def send_first(self, source, target):
        """Sends a datagram and a SYN, if a peer has the source address."""
        is_box = source[0] in cases.BOX
        if not is_box and not source[0].startswith(("198.18.", "2001:db8:1:")):
            return
        with inside("box" if is_box else "far"):
            for kind in socket.SOCK_DGRAM, socket.SOCK_STREAM:
                with contextlib.suppress(OSError):
                    self.senders.append(bound(kind, *source))
                    self.senders[-1].connect(target)
                    self.senders[-1].send(b"peer")

    def hang_up(self):
        self.senders.clear()
        while ready := select.select(self.listeners, [], [], 0)[0]:
            for listener in ready:
                listener.accept()[0].close()


class Capture:
    def __init__(self):
        with inside("far"):
            self.sock = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
            self.sock.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 32 << 20)
            self.sock.bind(("far0", ETH_P_ALL))

    def packets(self, seconds=0):
        """Yields the IP packets that have arrived, after waiting for one.

        A fragment other than the first is left out. The kernel makes it after
        the firewall, from a datagram whose first fragment has been checked.
        """
        while select.select([self.sock], [], [], seconds)[0]:
            seconds = 0
            data, (_, ethertype, direction, *_) = self.sock.recvfrom(65535)
            if direction == socket.PACKET_OUTGOING:
                continue
            if ethertype == ETH_P_IP and data[6] & 0x1f == data[7] == 0:
                yield decoded(socket.AF_INET, data[16:20], data[9],
                              data[(data[0] & 15) * 4:])
            elif ethertype == ETH_P_IPV6:
                yield from decoded_ipv6(data[24:40], data[6], data[40:])


def decoded(family, address, number, body):
    port = int.from_bytes(body[2:4], "big") if number in (6, 17) else 0
    return Packet(socket.inet_ntop(family, address),
                  PROTOCOLS.get(number, number), port, body)


def quoted(packet):
    """Returns the flow that an ICMP error is about, or the packet's own."""
    body = packet.body
    if packet.protocol == "icmp" and body[0] in ICMP_ERRORS:
        number, ports = body[17], body[8 + (body[8] & 15) * 4:]
    elif packet.protocol == "icmp6" and body[0] < ICMP6_ERRORS_END:
        number, ports = body[14], body[48:]
    else:
        return packet[:3]
    port = int.from_bytes(ports[:2], "big")
    return packet.address, PROTOCOLS.get(number), port


def decoded_ipv6(address, number, body):
    while number in (HOP_BY_HOP, ROUTING, FRAGMENT, OPTIONS):
        if number == FRAGMENT and int.from_bytes(body[2:4], "big") >> 3:
            return
        number, body = body[0], body[8 * (body[1] + 1):]
    yield decoded(socket.AF_INET6, address, number, body)
