#!/bin/bash
# ^Z and fg work, and closing the terminal ends the command and the guard.
. regress/harness/system.sh

py '
import os
from terminal import Terminal
term = Terminal("env", "PS1=prompt>", "bash", "--norc", "+o", "history")
term.expect("prompt>")
term.type("picket exec -- sed -u s/in/out/\nin1\n")
term.expect("out1")
term.type("\x1a")
term.expect("Stopped")
# The shell saw Picket stop. Wait for sed to stop too, or it could read the next
# input.
while os.system("pgrep -x -r T sed >/dev/null"):
    pass
term.type("fg\nin2\n")
term.expect("out2")
os.close(term.fd)
term.status()'
await not pgrep picket
clean
