#!/bin/bash
# Traffic that is clearly neither TLS nor HTTP passes. Traffic that might be
# either is refused.
. regress/harness/names.sh

far_start
sink_start
guard_start --allow allowed.test
streams '
passes(b"SSH-2.0-OpenSSH_9.2p1 Debian-2\r\n", bytes(100000))
passes(b"\x10\x0c\0\4MQTT\4\2\0\x3c\0\0")
passes(b"ping")
assert echo(connect()) == b""

for start in (b"\r\n", b" ", b"\0", b"PROXY UNKNOWN\r\n"):
    refused(start + request(BAD))
    refused(start[:1], start[1:] + request(BAD))
# Segment boundaries do not change the verdict. Python reads the first three as
# GET.
for start in (b"\xa0GET", b"\x85 GET\x1f", b"\x1c" * 5 + b"GET",
              b"\xef\xbb\xbfGET", b"G(T", b"<x>"):
    refused(start, request(BAD)[3:])
passes(b"{\"pool\":\"tcp://a.test\"}", b"\n")
refused(b"SSH-2.0-x", request(BAD)[3:])
refused(request(BAD).lower())
refused(request(BAD).replace(b"\r\n", b"\n"))
refused(b"\x80\x2e\1\3\1" + bytes(43))'
