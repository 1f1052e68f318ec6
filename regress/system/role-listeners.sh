#!/bin/bash
# dnsd's listening sockets cannot send off the machine, whatever source address
# it sets.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
py '
import contextlib, ctypes, os, socket as s, struct, sys
PIDFD_GETFD, IP_PKTINFO = 438, 8
pid, near4, near6, *targets = sys.argv[1:]
senders = {
    s.AF_INET: (s.IPPROTO_IP, IP_PKTINFO,
                struct.pack("i4s4x", 0, s.inet_aton(near4))),
    s.AF_INET6: (s.IPPROTO_IPV6, s.IPV6_PKTINFO,
                 struct.pack("16si", s.inet_pton(s.AF_INET6, near6), 0))}
dnsd, tried = os.pidfd_open(int(pid)), 0
for fd in os.listdir(f"/proc/{pid}/fd"):
    if not os.readlink(f"/proc/{pid}/fd/{fd}").startswith("socket:"):
        continue
    sock = s.socket(
        fileno=ctypes.CDLL(None).syscall(PIDFD_GETFD, dnsd, int(fd), 0))
    if sock.type != s.SOCK_DGRAM:
        continue
    tried += 1
    for target in targets:
        for control in [], [senders[sock.family]]:
            with contextlib.suppress(OSError):
                sock.sendmsg([b"secret"], control, 0, (target, 7000))
assert tried > 0' "$(role_pid dnsd)" $NEAR4 $NEAR6 $OTHER4 $OTHER6
reaches tcp allowed.test 7000
far_never "$OTHER4|$OTHER6"
