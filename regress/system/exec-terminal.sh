#!/bin/bash
# The command has the terminal: input, size, and one SIGINT for one ^C.
. regress/harness/system.sh

cat >program <<'EOF'
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGWINCH])
open("/dev/tty").close()
print("got", input("name? "))
signal.sigwait([signal.SIGWINCH])
print("columns", os.get_terminal_size().columns)
signal.sigwait([signal.SIGINT])
print("again:", signal.sigtimedwait([signal.SIGINT], 0.5))
EOF
py '
import fcntl, struct, termios
from terminal import Terminal
term = Terminal("picket", "exec", "--", "python3", "program")
term.expect("name? ")
term.type("word\n")
term.expect("got word")
fcntl.ioctl(term.fd, termios.TIOCSWINSZ, struct.pack("4H", 30, 99, 0, 0))
term.expect("columns 99")
term.type("\x03")
term.expect("again: None")
assert term.status() == 0'
clean
