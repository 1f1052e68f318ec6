#!/bin/bash
# The folders that Picket makes as mount points stay exactly as long as some
# sandbox needs them, however that sandbox ends.
. regress/harness/sandbox.sh

printf '[filesystem]\ndeny write ./.env, ./a/b/**, ./mine/**\n' >../p.fence
options=(--network none --persist --policy ../p.fence --policy-at-workspace)
as_user mkdir mine

is_clean() {
	[ "$(ls -A)" = mine ]
}

box "${options[@]}" <<<'fails touch .env/x; fails touch a/b/x'
is_clean
unboxed 'may not|cannot' "${options[@]}" --rootfs /dev/null
await is_clean

box_start "${options[@]}" <<<'echo ready; sleep 60'
kill -KILL "$(guard_pid)"
exits 137 guard_wait
await is_clean

# Here the child that would remove them dies as well.
box_start "${options[@]}" <<<'echo ready; sleep 60'
kill -KILL "$(pgrep -xo -P "$(guard_pid)" picket)" "$(guard_pid)"
exits 137 guard_wait
await not pgrep -f '^runsc'
test -d a/b
picket ps
is_clean

# The sandbox that made them ends first, and the other one stays protected.
GUARD=first box_start "${options[@]}" <<<'echo ready; sleep 60'
GUARD=second box_start "${options[@]}" <<<'echo ready; sleep 60'
picket kill first
GUARD=first exits 137 guard_wait
test -d .env -a -d a/b
picket kill second
GUARD=second exits 137 guard_wait
is_clean

# What the task wrote stays, and so does a folder that the user makes later.
box "${options[@]}" <<<'touch a/kept'
as_user mkdir .env
picket ps
expect '.env a/kept' "$(echo .env* a/*)"
