#!/usr/bin/python3
"""Runs what step.py sends, as the job's user and as a part of the job.

The mock Runner.Worker is this program. Under GitHub's own Worker it is a step,
which lasts until the test ends it.
"""

import json
import os
import socket
import subprocess
import threading
import traceback

SOCKET = "/run/runner/steps"


def run_script(request, stdio):
    return subprocess.call(
        ["bash", "-e", "-c", request["script"]], start_new_session=True,
        env={**os.environ, **request["env"]},
        stdin=stdio[0], stdout=stdio[1], stderr=stdio[2])


def run_inline(request, stdio, variables={}):
    try:
        exec(request["python"], variables)
    except Exception:
        os.write(stdio[2], traceback.format_exc().encode())
        return 1
    return 0


def serve(client):
    with client:
        message, stdio, _, _ = socket.recv_fds(client, 1 << 17, 3)
        request = json.loads(message)
        if "exit" in request:
            os.unlink(SOCKET)
            client.send(b"0")
            os._exit(int(request["exit"]))
        run = run_script if "script" in request else run_inline
        status = run(request, stdio)
        for fd in stdio:
            os.close(fd)
        client.send(str(status).encode())


server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
server.bind(SOCKET + ".new")
server.listen()
os.rename(SOCKET + ".new", SOCKET)
while True:
    threading.Thread(target=serve, args=[server.accept()[0]]).start()
