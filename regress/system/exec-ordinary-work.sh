#!/bin/bash
# The local operations that builds rely on still work under the guard.
. regress/harness/system.sh

echo kept >/run/note
guard_start
expect "$ACCOUNT $WORK" "$(job sh -c 'echo $USER $HOME')"
expect kept "$(job cat /run/note)"
job sh -c 'mkdir a b && touch a/f && ln a/f b/g && mv a b/a'
job touch /run/user/$ACCOUNT_ID/file
job sh -c 'sleep 600 & head -c 1 /proc/$!/environ && kill $!'
test -e b/a/f
