#!/bin/bash
# Input that was typed before a prompt does not answer it. During the prompt the
# command is frozen, and the supervisor that asked has no privilege.
. regress/harness/system.sh

echo private >file
cat >p.fence <<'END'
[filesystem]
allow read @system, ./typed
ask read ./file
[process]
allow command *
allow scope /**
END
mkfifo typed "$STATE/go"

py '
import sys
from terminal import Terminal
term = Terminal("picket", "exec", "--policy", "p.fence", "--", "sh", "-c",
                "echo ready; cat typed; cat file; cat file")
term.expect("ready")
term.type("y\r")
term.expect("y\r\n")
open("typed", "w").close()
term.expect("[y/N]")
open("asked", "w").close()
open(sys.argv[1]).read()
term.type("n\r")
assert "Permission denied" in term.expect("[y/N]")
term.type("y\r")
term.expect("private")
assert term.status() == 0' "$STATE/go" &
await test -e asked
expect 1 "$(<"$(cgroups)/cgroup.freeze")"
supervisor=$(role_pid launch)
expect "$ACCOUNT_ID $ACCOUNT_ID $ACCOUNT_ID $ACCOUNT_ID" "$(proc_status "$supervisor" Uid)"
expect 0000000000000000 "$(proc_status "$supervisor" CapPrm)"
matches '^0::/picket-' "$(<"/proc/$supervisor/cgroup")"
: >"$STATE/go"
wait $!
