"""Has picket-runnerd stop this process several times while signals arrive.

Prints "intact" if no system call was lost or made twice.
"""

import ctypes
import os
import signal
import time

PR_GET_DUMPABLE, PR_SET_DUMPABLE, PR_SET_NAME = 3, 4, 15
prctl = ctypes.CDLL(None).prctl

reader, writer = os.pipe()
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
prctl(PR_SET_NAME, b"Runner.Listener")
deadline = time.monotonic() + 30

for pause in (0, 0.005) * 3:
    prctl(PR_SET_DUMPABLE, 1)
    while prctl(PR_GET_DUMPABLE) != 0:
        assert time.monotonic() < deadline
        assert os.write(writer, b"x") == 1
        assert os.read(reader, 2) == b"x"
        if pause:
            time.sleep(pause)
print("intact")
