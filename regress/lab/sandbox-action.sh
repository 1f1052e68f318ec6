#!/bin/bash
# The sandbox's Action works with sudo and without it.
# deadline: 180
# shellcheck disable=SC2016
. regress/lab/action/lib.sh

INPUTS=()
boxed() {
	stage ../sandbox/main "INPUT_RUN=$1" "${@:2}"
}

far_start
rm $DISK/usr/bin/runsc # the bundle has its own
boot

exits 3 boxed 'echo "$A|$B|$GITHUB_RUN_ID|${GITHUB_STATE-}${ACTIONS_RUNTIME_TOKEN-}"
    echo ::error::out; echo "##[error]err" >&2; echo ::add-mask::hunter2
    echo "<hunter2>" >&2; printf "cut off"
    echo job >/dev/tcp/other.test/7000; ls -A "$HOME/work" /home/runner/actions-runner || :
    touch dropped; (exit 3) | cat; echo unreached' ACTIONS_RUNTIME_TOKEN=token \
    INPUT_ENV=$'A=$(id) "x\r\n\n# note\nB=`id`\nRUNNER_TOOL_CACHE=/home/runner'
logged '^\$\(id\) "x\|`id`\|7\|$'
lacks 'unreached|_temp|_actions|cached|hunter2' "$LOG"
logged '^<\*\*\*>$'
token=$(sed -n '1s/^::stop-commands:://p' <<<"$LOG")
expect "::$token:: The sandbox ended with status 3." "$(tail -n 2 <<<"$LOG" | xargs)"
expect 2 "$(grep -cE '^::error::out|^##\[error' <<<"$LOG")"
far_got 'tcp [^ ]+ 7000 job'
[[ ! -e $DISK$WORKSPACE/dropped && ! -s $DISK$TEMP/summary ]]

boxed 'echo leak >/dev/tcp/198.51.100.20/7000 || mkdir ci/new || touch kept' \
    INPUT_DISABLE-NETWORK=true INPUT_PERSIST-WORKSPACE-CHANGES=TRUE \
    INPUT_POLICY=$'[filesystem]\ndeny write ./ci/**'
test -e $DISK$WORKSPACE/kept
exits 125 boxed true INPUT_POLICY=diagnostic GITHUB_EVENT_NAME=push \
    INPUT_ENV=GITHUB_EVENT_NAME=manual
logged 'diagnostic.fence may not be started by the event push'
exits 124 boxed 'sleep 60' INPUT_TIMEOUT=1s
exits 125 boxed true INPUT_MEMORY=lots INPUT_CPUS=many
logged 'memory "lots"'
logged 'cpus "many"'
exits 125 boxed true 'INPUT_ROOTFS-IMAGE=./no $(such) image'
logged 'no \$\(such\) image'
step "git init -q $WORKSPACE/sub && git -C $WORKSPACE/sub config core.sshCommand 'ssh -i key'"
exits 125 boxed true
logged 'persist-credentials: false'
boxed 'rm -r sub' INPUT_ALLOW-CHECKOUT-CREDENTIALS=true
rm -r $DISK$WORKSPACE/sub
exits 1 boxed true INPUT_MEMROY=1G
logged 'did you mean "memory"'
exits 1 boxed true INPUT_ENV='hunter2'
lacks hunter2 "$LOG"

# The runner signals only the step's first process.
boxed 'trap "echo tidied; exit 9" INT; echo ready; sleep 60' &
await grep -q ^ready "$STATE/stage.log"
lacks 'tidied' "$(guest ps -eo args | grep -v 'bash -e\|Runner')"
guest kill -INT "$(guest pgrep -f "^$NODE")"
exits 9 wait $!
grep -q tidied "$STATE/stage.log"

workflow sandbox
far_got 'tcp [^ ]+ 7000 guarded'
far_never leak
logged 'Summary - .*Picket'
logged 'blocked other\.test'
lacks '❗.*from the sandbox' "$LOG"
record '.result != "critical"'

# Without the input.
power_off
boot
stage pre INPUT_EPHEMERAL=true
exits 125 boxed true
logged 'sandbox: true'
