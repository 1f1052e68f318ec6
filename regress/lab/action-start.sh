#!/bin/bash
# A start that fails says why, fails the job, and leaves the machine as it was.
. regress/lab/action/lib.sh

untouched() {
	step 'sudo -n true && docker info >/dev/null'
	expect '' "$(tables)$(find $GUEST/{var/lib,run} -maxdepth 1 -name 'picket-*')"
}

# refuses PATTERN [NAME=VALUE...]
refuses() {
	fails stage pre "${@:2}"
	logged "^::error .*$1"
	untouched
}

far_start
boot

refuses 'not a GitHub-hosted runner.*ephemeral: true' INPUT_EPHEMERAL=
refuses 'allowlist:2: "bad_host!"' INPUT_ALLOWLIST=$'allowed.test\nbad_host!'
refuses 'egress-policy "blok": write block' INPUT_EGRESS-POLICY=blok
refuses 'wildcard_budget "9999"' INPUT_WILDCARD_BUDGET=9999
refuses 'config: alowlist: unknown key' 'INPUT_CONFIG={"alowlist": []}'
fails stage main
fails stage post
logged 'no evidence'

touch $GUEST/.dockerenv
refuses 'runs in a container'
rm $GUEST/.dockerenv

helper=$(echo $DISK$ACTION/bundle/*/libexec/picket/picket-fwd)
echo >>"$helper"
refuses 'picket-fwd does not match'
truncate -s -1 "$helper"

mv $GUEST/etc/sudoers.d/runner{,.off}
fails stage pre
logged 'needs sudo without a password'
mv $GUEST/etc/sudoers.d/runner{.off,}

# The programs that run as root have a deadline too.
matches 'timeout: sending signal' "$(step "$NODE --input-type=module" \
    OPENSSL_CONF=/dev/null <<<"import { runAsRoot } from '$ACTION/action/program.mjs';
	await runAsRoot(['sleep', '601'], { seconds: 0.2 }).catch(console.log)")"
fails guest pgrep -fx 'sleep 601'

# The lockdown itself refuses.
import_box
guest docker run --detach --name service box sleep 600 >/dev/null
fails workflow start
logged '::error .*Picket did not start.*container_policy unsafe_preserve'
lacks '\| went on' "$LOG"
untouched

workflow start --var ENABLED=false
logged '\| went on'
lacks FENCE_REPORT_JSON "$LOG"
untouched

guest docker rm --force service >/dev/null
fails workflow start --var LATE=allowed.test
logged '::error .*: allowlist\. .*start: main'
lacks '\| went on' "$LOG"
blocked tcp $ALLOWED4 443

fails stage pre
logged 'guards this machine already'
