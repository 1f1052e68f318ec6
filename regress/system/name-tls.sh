#!/bin/bash
# A hello needs exactly one server name, on either port and in either family.
. regress/harness/names.sh

far_start
sink_start
guard_start --allow allowed.test --allow allowed.test:80
streams '
for port in 443, 80:
    for family in socket.AF_INET, socket.AF_INET6:
        passes(hello(GOOD), port=port, family=family)
        assert refused(hello(BAD), port=port, family=family) == b""
passes(hello("ALLOWED.Test."))

# A hello of post-quantum size is sent in one write, which the kernel splits.
for size in 1216, 1665, 20000:
    passes(hello(GOOD, size))
    refused(hello(BAD, size))

# The client waits for each byte to be acknowledged.
passes(*(bytes([byte]) for byte in hello(GOOD)))
refused(*(bytes([byte]) for byte in hello(BAD)))

# Only the outer name of an encrypted hello counts.
passes(hello_with(extension(0x1a1a, b""), extension(ECH, server_name(BAD)),
                  server_name(GOOD)))
refused(hello_with(extension(ECH, server_name(GOOD)), server_name(BAD)))

refused(hello_with(extension(KEY_SHARE, bytes(32))))
refused(hello_with(server_name(GOOD, GOOD)))
refused(hello_with(server_name(GOOD), server_name(BAD)))
refused(hello(GOOD + "\0.other.test"))
refused(b"\x15\3\1\0\2\1\x5a" + hello(GOOD))
refused(hello("::error::x\n.test"))'
guard_stop
refused_as server_name other.test
refused_as no_server_name $ALLOWED4
matches 'no clear TLS server name' "$(guard_log)"
lacks '::error' "$(guard_log)"
