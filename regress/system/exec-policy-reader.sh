#!/bin/bash
# Under exec the policy is read by a process of the job's user, not by root.
. regress/harness/system.sh

mkfifo -m 666 list

# Starts Picket, and leaves the policy reader blocked on the allowlist.
start() {
	picket exec --allowlist list -- touch ran 2>log &
	picket=$!
	exec {writer}>list
	reader=$(pgrep -P $picket)
}

start
expect "$ACCOUNT_ID $ACCOUNT_ID $ACCOUNT_ID $ACCOUNT_ID" "$(proc_status "$reader" Uid)"
matches '^0+$' "$(proc_status "$reader" CapPrm)"
kill -KILL "$reader"
exits 125 wait $picket
matches 'cannot read the policy: Killed' "$(cat log)"
exec {writer}>&-

start
kill -TERM $picket
await not alive "$reader"
exec {writer}>&-
fails test -e ran

start
exec {writer}>&-
wait $picket
test -e ran

# Presets use the settings of that user, who needs no access to the files of
# Picket itself.
mount -t tmpfs -o mode=755 tmpfs /etc/apt
mkdir /etc/apt/sources.list.d
echo 'deb https://open.test/ a b' >/etc/apt/sources.list
echo 'deb https://closed.test/ a b' >/etc/apt/sources.list.d/a.list
echo registry=https://home.test >.npmrc
chmod 600 /etc/apt/sources.list.d/a.list "$STAGE"/libexec/picket/*.profile
HOME=/nowhere guard --allow @apt,@npm -- true
report '[.policy.rules[].entry] | sort == ["home.test", "open.test"]'
far_start
profile_zone
guard --profile github-hosted -- true
report 'any(.policy.rules[]; .origin == "platform")'
