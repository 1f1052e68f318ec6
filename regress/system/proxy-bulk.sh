#!/bin/bash
# Tunnels, uploads and downloads leave the check. A connection that could still
# ask a proxy for a host does not.
. regress/harness/names.sh

far_start
sink_start
serve banner.py
guard_start --allow allowed.test:2525-3128 --allow behind.test --allow behind.test:80
streams '
import os

def is_open(sock):
    """Sends a byte, and looks for both bits of the conntrack mark."""
    send(sock, b"\0")
    open("asked", "w").write(str(sock.getsockname()[1]))
    until(lambda: not os.path.exists("asked"))
    return f"mark={0x30000000} " in open("answer").read()

def upload(target):
    sock = connect(3128)
    send(sock, f"PUT {target} HTTP/1.1\r\nContent-Length: 99000000\r\n\r\n".encode(),
         bytes(3000000))
    return sock

tunnel = connect(3128)
send(tunnel, b"CONNECT behind.test:443 HTTP/1.1\r\n\r\n", hello("behind.test"))
download = connect(2525)
assert download.makefile("rb").read(1000000).startswith(b"220 ")
for sock in tunnel, download, upload("/"):
    until(lambda: is_open(sock))
assert not is_open(upload("http://behind.test/"))
open("finished", "w")' &
client=$!

# Only root may read conntrack's table.
has_news() {
	[ -s asked ] || [ -e finished ] || ! alive $client
}
while await has_news && [ -s asked ]; do
	conntrack -L -p tcp --sport "$(<asked)" >answer 2>/dev/null
	rm asked
done
wait $client
