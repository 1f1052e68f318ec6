"""The mock compute agent, which runs in the guest and starts the runner.

It is a copy of the Python interpreter, so that /proc shows the ancestry of a
hosted runner: hosted-compute-agent, Runner.Listener, Runner.Worker, step. Its
arguments are for GitHub's own Listener. Without any, the Listener and the
Worker are such copies too, for the tests that need a Worker to misbehave.
"""

import os
import subprocess
import sys

BIN = "/home/runner/actions-runner/cached/bin"

if os.path.basename(sys.executable) == "Runner.Listener":
    subprocess.run([BIN + "/Runner.Worker", "/usr/lib/lab/serve-steps"])
else:
    subprocess.Popen(["sudo", "-n", "sleep", "infinity"])
    subprocess.run([BIN + "/Runner.Listener", *(sys.argv[1:] or [__file__])])
