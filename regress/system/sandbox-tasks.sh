#!/bin/bash
# This checks ps, kill and logs, which task files are kept and for how long, and
# what a crash leaves.
. regress/harness/sandbox.sh

other() {
	setpriv --reuid 4243 --regid 4243 --clear-groups picket "$@"
}

printf '[task]\nsecrets TOKEN, GIVEN\nkeep 1h\n' >/tmp/t.fence
secret=s$SRANDOM$SRANDOM
# shellcheck disable=SC2016
TOKEN=$secret box_start --policy /tmp/t.fence --env "GIVEN=$secret-2" \
    <<<'echo "$TOKEN and $GIVEN" | tee file ~/file; echo ready; sleep 60'
matches "$secret and $secret-2" "$(guard_log)"
matches '^guard +running .* t.fence +bash' "$(as_user picket ps)"
matches '^\*\*\* and \*\*\*$' "$(as_user picket logs guard)"
# grep cannot read every file, so a planted copy shows that the search works.
staging=/proc/$(pgrep -f '^runsc --')/root/sys/fs/staging
[[ -d $staging/state && -s $staging/config.json ]]
echo "$secret" >/tmp/planted
expect /tmp/planted "$(grep -rlsF -D skip -f /tmp/planted /proc/[0-9]*/cmdline \
    /var/lib/picket /run "$WORK" "$staging/"{state,*.json} /tmp/planted || :)"
expect '3600 3600' "$(jq -j '.timeout, " ", .keep' $KEPT/guard/task.json)"
unboxed 'still running' --id guard

lacks guard "$(other ps --all)"
exits 1 other kill guard
exits 1 other logs "../$ACCOUNT_ID/guard"
exits 1 other logs --user $ACCOUNT guard
as_user picket kill guard
exits 137 guard_wait
lacks guard "$(picket ps)"
matches '^guard +exit 137' "$(picket ps --all)"
expect guard "$(picket logs guard report | jq -r .id)"
exits 1 picket kill guard
clean

# All processes of Picket are killed at once.
box_start <<<'echo ready; sleep 60'
# shellcheck disable=SC2046
set -- "$(guard_pid)" $(role_pid '(sandboxd|monitor|sandbox)')
kill -STOP "$@"
kill -KILL "$@"
await not pgrep runsc
as_user mkdir -p $KEPT/guard/image/root
await eval 'picket ps --all | grep -q "^guard  *crashed"'
expect 'events.jsonl output task.json' "$(cd $KEPT/guard; echo *)"
matches '^guard\.[0-9]+ +exit 137' "$(picket ps --all)"

printf '[task]\nkeep 1s\n' >/tmp/t.fence
box --id brief --policy /tmp/t.fence <<<true
clean
await eval '! picket logs brief'
[[ ! -e $KEPT/brief && -e $KEPT/guard ]]

# Only the calling process is killed.
box_start <<<'echo ready; sleep 60'
kill -KILL "$(guard_pid)"
await not role_pid '[a-z]+'
clean
