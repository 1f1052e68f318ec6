"""usage: routes.py PID TMPDIR

Prints the routes to a .NET process's memory that are open to the caller. It
only opens each, and reads nothing.
"""

import glob
import os
import socket
import sys

pid, tmpdir = sys.argv[1:]


def endpoint(prefix, suffix):
    [path] = glob.glob(f"{tmpdir}/{prefix}-{pid}-*-{suffix}")
    return path


def connect():
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(endpoint("dotnet-diagnostic", "socket"))


def open_pipe():
    os.close(os.open(endpoint("clr-debug-pipe", "out"),
                     os.O_RDONLY | os.O_NONBLOCK))


def replace_pipe():
    path = endpoint("clr-debug-pipe", "in")
    os.rename(path, path + ".moved")
    os.rename(path + ".moved", path)


# Yama alone would refuse /proc/PID/mem, but not /proc/PID/fd.
def list_descriptors():
    os.listdir(f"/proc/{pid}/fd")


def is_open(route):
    try:
        route()
    except OSError as error:
        if error.strerror in ("Permission denied", "Operation not permitted",
                              "Device or resource busy"):
            return False
        raise
    return True


routes = (connect, open_pipe, replace_pipe, list_descriptors)
print(*(route.__name__ for route in routes if is_open(route)))
