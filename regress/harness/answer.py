"""usage: answer.py ANSWER,... COMMAND...

Runs the command on a terminal of its own, and types the next answer at each
"[y/N]". It prints what the terminal showed, and exits as the command did.
An answer "-" types nothing.
"""

import os
import pty
import sys

answers = sys.argv[1].split(",")
pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[2], sys.argv[2:])

shown, asked = b"", 0
while True:
    try:
        more = os.read(terminal, 4096)
    except OSError:
        break
    shown += more
    while asked < min(shown.count(b"[y/N]"), len(answers)):
        if answers[asked] != "-":
            os.write(terminal, answers[asked].encode() + b"\r")
        asked += 1
sys.stdout.buffer.write(shown.replace(b"\r", b""))
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
