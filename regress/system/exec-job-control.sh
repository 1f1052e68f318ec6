#!/bin/bash
# ^Z and fg work, and a closed terminal ends it all.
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
# The shell saw Picket stop; sed could still take what we type next.
while os.system("pgrep -x -r T sed >/dev/null"):
    pass
term.type("fg\nin2\n")
term.expect("out2")
os.close(term.fd)
term.status()'
await not pgrep picket
clean
