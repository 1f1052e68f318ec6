#!/bin/bash
# The command cannot type into the terminal of the root shell that started it.
. regress/harness/system.sh

py '
from terminal import Terminal
term = Terminal("picket", "exec", "--", "python3", "-c", """
import fcntl, termios
termios.tcgetattr(0)
try:
    fcntl.ioctl(0, termios.TIOCSTI, b"x")
except OSError:
    print("turned down")""")
term.expect("turned down")
assert term.status() == 0'
