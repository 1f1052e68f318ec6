#!/bin/bash
# Python's resolver works under the guard.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver py '
import socket, sys
try:
    sock = socket.create_connection(sys.argv[1:3])
except socket.gaierror:
    sys.exit(2)
sock.sendall(sys.argv[3].encode())
sock.recv(1)'
