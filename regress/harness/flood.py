"""usage: flood.py REQUESTS

Makes honest requests among junk, refused names, blocked packets and idle
connections. Prints the allowed queries, refused queries and refused packets.
"""

import itertools
import multiprocessing
import random
import select
import socket
import ssl
import sys

import stub
import wire

IDLE = 500
LEAST, MOST = 20000, 5000000  # of each flood
BURST = 50


def junk():
    """Too short for a question, or a reply: so none counts as a query."""
    sock, draw = stub.udp(), random.Random(1)
    while True:
        for _ in range(BURST):
            sock.send(draw.choice((
                draw.randbytes(draw.randrange(17)),
                b"id\x80" + draw.randbytes(draw.randrange(1200)))))
        yield


def names():
    sock, numbers = stub.udp(), itertools.count()
    while True:
        for n in itertools.islice(numbers, BURST):
            sock.send(wire.query(f"n{n}.{'x' * 60}.refused.test"))
        for _ in range(BURST):
            assert stub.summary(sock.recv(512))[1] == "REFUSED"
        yield


def packets():
    sock, draw = socket.socket(type=socket.SOCK_DGRAM), random.Random(2)
    while True:
        for _ in range(BURST):
            address = "198.19.%d.%d" % tuple(draw.randbytes(2))
            try:
                sock.sendto(b"word", (address, draw.randrange(1024, 65536)))
            except PermissionError:
                continue
            sys.exit(f"sent to {address}")
        yield


def pour(flood, sent, done):
    for _ in flood():
        sent.value += BURST
        if sent.value >= (LEAST if done.is_set() else MOST):
            return


def resolve(name, over_tcp):
    """Asks once only, so a lost query is a failure."""
    if over_tcp:
        with stub.tcp() as sock:
            sock.sendall(wire.framed(wire.query(name)))
            reply = wire.read_framed(sock.makefile("rb"))
    else:
        reply = stub.exchange(wire.query(name))
    assert stub.summary(reply) == (1, "NOERROR", 1), name
    return socket.inet_ntoa(reply[-4:])


def request(n, tls):
    address = resolve(f"n{n}.wild.test", n % 2)
    with socket.create_connection((address, 7000), 30) as sock:
        sock.sendall(b"honest")
        assert sock.recv(6) == b"honest"
    address = resolve("allowed.test", not n % 2)
    with socket.create_connection((address, 443), 30) as sock:
        tls.wrap_socket(sock, server_hostname="allowed.test").close()


def top_up(idle):
    """Replaces the connections that dnsd has dropped."""
    for sock in select.select(idle, [], [], 0)[0]:
        idle.remove(sock)
        sock.close()
    idle += [stub.tcp() for _ in range(IDLE - len(idle))]


def main():
    requests, tls = int(sys.argv[1]), ssl.create_default_context()
    forks = multiprocessing.get_context("fork")
    done = forks.Event()
    sent = {flood: forks.RawValue("l") for flood in (junk, names, packets)}
    floods = [forks.Process(target=pour, args=(*item, done), daemon=True)
              for item in sent.items()]
    for flood in floods:
        flood.start()
    idle = []
    for n in range(1, requests + 1):
        top_up(idle)
        request(n, tls)
    done.set()
    for flood in floods:
        flood.join()
        assert flood.exitcode == 0
    for sock in idle:
        sock.close()
    print(f"[{2 * requests},{sent[names].value},{sent[packets].value}]")


main()
