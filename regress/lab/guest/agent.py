"""The mock runner, which runs in the guest under three names.

Each is a copy of the Python interpreter, so that /proc shows the ancestry of
a hosted runner: hosted-compute-agent, Runner.Listener, Runner.Worker, step.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import traceback

BIN = "/home/runner/actions-runner/cached/bin"
SOCKET = "/run/runner/steps"


def run_step(request, stdio):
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
        run = run_step if "script" in request else run_inline
        status = run(request, stdio)
        for fd in stdio:
            os.close(fd)
        client.send(str(status).encode())


def worker():
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.bind(SOCKET + ".new")
    server.listen()
    os.rename(SOCKET + ".new", SOCKET)
    while True:
        threading.Thread(target=serve, args=[server.accept()[0]]).start()


def listener():
    subprocess.run([BIN + "/Runner.Worker", __file__])


def agent():
    subprocess.Popen(["sudo", "-n", "sleep", "infinity"])
    subprocess.run([BIN + "/Runner.Listener", __file__])


{
    "hosted-compute-agent": agent,
    "Runner.Listener": listener,
    "Runner.Worker": worker,
}[os.path.basename(sys.executable)]()
