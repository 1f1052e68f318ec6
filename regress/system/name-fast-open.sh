#!/bin/bash
# Data in a SYN is judged like any other.
. regress/harness/names.sh

far_start
sink_start
echo 1 >/proc/sys/net/ipv4/tcp_fastopen
guard_start --allow allowed.test
streams '
FASTOPEN_CONNECT, SYN_DATA_ACKED = 30, 32

def early():
    sock = unconnected()
    sock.setsockopt(socket.IPPROTO_TCP, FASTOPEN_CONNECT, 1)
    sock.connect((GOOD, 443))
    return sock

passes(hello(GOOD), sock=early())  # fetches the cookie
for size in 32, 1665:
    sock = early()
    send(sock, hello(GOOD, size), b"more")
    info = sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 8)
    assert info[5] & SYN_DATA_ACKED
    assert echo(sock) == hello(GOOD, size) + b"more"
refused(hello(BAD, 1665), sock=early())

import os
sock = early()
try:
    send(sock, hello(BAD))
    sock.recv(1)
    assert False
except ConnectionRefusedError:
    passes(hello(GOOD))
    assert not os.path.exists(f"{STATE}/stream.{sock.getsockname()[1]}")'
guard_stop
report 'row("other.test"; "blocked").count == 2'
