#!/bin/bash
# Replies that are sent in one batch arrive as whole datagrams, each at its
# own client.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test
expect $ALLOWED4 "$(job lookup allowed.test)"
job py 'import socket, struct, wire
stub_address = open("/etc/resolv.conf").read().split("nameserver ")[1].split()[0]
for server in stub_address, "'$THIRD4'", "'$THIRD6'":
    family = socket.AF_INET6 if ":" in server else socket.AF_INET
    clients = [socket.socket(family, socket.SOCK_DGRAM) for _ in range(3)]
    for c in clients:
        c.settimeout(20)
        c.connect((server, 53))
    for name in "allowed.test", "refused.test", "longer.refused.test":
        for c in clients:
            queries = [wire.query(name, ident=i) for i in range(40)]
            c.sendmsg([b"".join(queries)],
                      [(socket.SOL_UDP, 103, struct.pack("H", len(queries[0])))])
        for c in clients:
            replies = sorted(c.recv(4096) for _ in range(40))
            assert [r[:2] for r in replies] == [q[:2] for q in queries]
            assert len({r[2:6] + r[12:len(queries[0])] for r in replies}) == 1
            assert replies[0][3] & 15 == (0 if name == "allowed.test" else 5)
            assert len({len(r) for r in replies}) == 1'
