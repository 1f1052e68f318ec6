#!/bin/bash
# Picket exits with the command's status even if nobody reads its summary.
. regress/harness/system.sh

py '
import os, subprocess
reader, writer = os.pipe()
os.close(reader)
done = subprocess.run(["picket", "exec", "--report", "guard.json", "--", "sh",
                       "-c", "getent hosts other.test; exit 7"], stderr=writer)
assert done.returncode == 7, done'
report 'row("other.test"; "blocked").count > 0'
clean
