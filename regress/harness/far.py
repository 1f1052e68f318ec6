"""usage: far.py STATE DNS-ADDRESS...

The scripted upstream, echo servers, and a log of all that crosses the link:

    packet PROTOCOL ADDRESS PORT     for protocols without ports, PORT is 0
    tcp ADDRESS PORT TEXT
    udp ADDRESS PORT TEXT
"""

import socket
import sys

import server
import upstream

ECHO_PORTS = (7000, 7001)
SYNC_PORT = 9
ETH_P_ALL, ETH_P_IP, ETH_P_IPV6 = 3, 0x0800, 0x86dd
SO_RCVBUFFORCE = 33
PROTOCOLS = {1: "icmp", 6: "tcp", 17: "udp", 58: "icmp6"}


def echo_tcp(conn, address, port):
    while data := conn.recv(65536):
        server.log("tcp", address, port, server.printable(data))
        conn.sendall(data)


def echo_udp(data, reply, address, port):
    server.log("udp", address, port, server.printable(data))
    reply(data)


def log_packet(capture):
    packet, (_, ethertype, direction, *_) = capture.recvfrom(128)
    if direction != socket.PACKET_HOST:
        return
    if ethertype == ETH_P_IP:
        address = socket.inet_ntop(socket.AF_INET, packet[16:20])
        number, body = packet[9], packet[(packet[0] & 15) * 4:]
    elif ethertype == ETH_P_IPV6:
        address = socket.inet_ntop(socket.AF_INET6, packet[24:40])
        number, body = packet[6], packet[40:]
    else:
        return
    protocol = PROTOCOLS.get(number, number)
    port = int.from_bytes(body[2:4], "big") if number in (6, 17) else 0
    if (protocol, port) == ("udp", SYNC_PORT):
        server.log("sync", server.printable(body[8:]))
    else:
        server.log("packet", protocol, address, port)


def main():
    capture = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
    capture.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 32 << 20)
    capture.bind(("far0", ETH_P_ALL))
    server.forever(lambda: log_packet(capture))
    server.serve_udp("::", SYNC_PORT, lambda *_: None)
    for port in ECHO_PORTS:
        server.serve_tcp("::", port, echo_tcp)
        server.serve_udp("::", port, echo_udp)
    for address in sys.argv[2:]:
        server.serve_tcp(address, 53, upstream.handle_tcp)
        server.serve_udp(address, 53, upstream.handle_udp)
    server.run()


main()
