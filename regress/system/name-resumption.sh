#!/bin/bash
# A resumed session is checked like any other.
. regress/harness/names.sh

far_start
web_start allowed.test other.test
guard_start --allow allowed.test
streams '
import ssl
for version in ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3:
    context = ssl.create_default_context()
    context.maximum_version = version

    def visit(name, session):
        with context.wrap_socket(connect(), server_hostname=name,
                                 session=session) as tls:
            tls.sendall(request(name))
            assert tls.recv(12) == b"HTTP/1.1 200"
            return tls.session, tls.session_reused

    session, _ = visit(GOOD, None)
    assert visit(GOOD, session)[1]
    try:
        visit(BAD, session)
        assert False
    except (ConnectionResetError, ssl.SSLEOFError):
        pass'
far_never other.test

# Once the server has replied, the connection no longer passes through flowd.
streams '
import os, ssl
tls = ssl.create_default_context().wrap_socket(connect(), server_hostname=GOOD)
open("open", "w")
until(lambda: os.path.exists("frozen"))
tls.sendall(request(GOOD))
assert tls.recv(12) == b"HTTP/1.1 200"' &
await test -e open
freeze "$(role_pid flowd)"
touch frozen
wait $!
