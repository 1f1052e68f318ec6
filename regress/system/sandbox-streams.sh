#!/bin/bash
# Output is live and unchanged; input, status, signals and a terminal pass.
. regress/harness/sandbox.sh

head -c 3000000 /dev/urandom >/tmp/bytes
echo before >/tmp/out
exits 42 picket sandbox -- sh -c 'cat; echo oops >/dev/stderr; exit 42' \
    </tmp/bytes >>/tmp/out 2>/tmp/err
cmp <(echo before; cat /tmp/bytes) /tmp/out
expect oops "$(head -n 1 /tmp/err)"
exits 127 picket sandbox -- no-such-command </dev/null

# A closed pipe ends the process that writes to it, and no other.
exits 141 eval 'picket sandbox -- yes </dev/null | head -n 1'
{ picket sandbox -- sh -c 'sudo yes; echo went on after $? >&2' </dev/null |
    head -n 1; } 2>/tmp/err
expect 'went on after 141' "$(head -n 1 /tmp/err)"
expect "$(seq 2000)" "$(picket sandbox -- bash -c \
    'for i in {1..2000}; do echo $i >&$((i % 2 + 1)); done' </dev/null 2>&1 | head -n 2000)"

# Losing output makes the run fail.
exits 125 picket sandbox --id lost -- echo word </dev/null >/dev/full 2>/tmp/err
matches "command's output: No space" "$(</tmp/err)"
exits 1 picket logs lost >/dev/full
expect word "$(picket logs lost)"

# The child prints "ready", because a shell that is signalled while it forks
# waits for the child to end.
box_start <<<'trap "echo tidied; exit 5" INT; (echo ready; exec sleep 60)'
kill -INT "$(guard_pid)"
exits 5 guard_wait
matches tidied "$(guard_log)"

exits 124 picket sandbox --timeout 1s -- sh -c 'trap "" TERM; sleep 60' \
    </dev/null 2>/tmp/err
matches 'time limit of 1 s' "$(</tmp/err)"

py 'import os, pty, sys
pid, fd = pty.fork()
if pid == 0:
    os.execvp("picket", ["picket", "sandbox", "--", "sh", "-c",
                         "stty size; sed -u \"s/^/got /\""])
def expect(text, seen=b""):
    while text not in seen:
        seen += os.read(fd, 99)
expect(b"24 80")
os.write(fd, b"word\r")
expect(b"got word")
os.write(fd, b"\3")
assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -2'
clean
