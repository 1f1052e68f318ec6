#!/bin/bash
# A start that fails says why and fails the job. Where the Action may not or
# cannot lock the machine, it leaves the machine as it was.
# deadline: 240
. regress/lab/action/start.sh

# refuses PATTERN INPUTS [KEYS]
refuses() {
	started "${@:2}"
	untouched
	fails workflow_end
	logged_error "Picket did not start.*$1"
	lacks 'other: main' "$LOG"
}

github_start
boot

refuses 'not a GitHub-hosted runner.*ephemeral: true.*is not guarded' '' \
    'lab: {environment: self-hosted}'
logged 'no evidence'
refuses 'ephemeral "yes".*is not guarded' 'ephemeral: yes' \
    'lab: {environment: self-hosted}'

# Wrong inputs fail an audit, but they lock nothing.
refuses 'allowlist:2: "bad_host!"' \
    'mode: audit, allowlist: "allowed.test\nbad_host!"'
refuses 'config: alowlist: unknown key' \
    "config: '{\"mode\": \"audit\", \"alowlist\": []}'"
refuses 'no input "alowlist"' 'enabled: false, alowlist: allowed.test'

touch $GUEST/.dockerenv
refuses 'runs in a container' ''
rm $GUEST/.dockerenv

helper=$(echo "$GITHUB"/actions/owner/picket/bundle/*/libexec/picket/picket-fwd)
echo >>"$helper"
refuses 'picket-fwd does not match.*is not guarded' ''
truncate -s -1 "$helper"

mv $GUEST/etc/sudoers.d/runner{,.off}
started ''
fails workflow_end
logged_error 'needs sudo without a password'
mv $GUEST/etc/sudoers.d/runner{.off,}

started 'enabled: false'
untouched
# The programs that run as root have a deadline too.
matches 'timeout: sending signal' "$(step "$NODE --input-type=module" \
    <<<"import { runAsRoot } from '$ACTION/action/program.mjs';
	await runAsRoot(['sleep', '601'], { seconds: 0.2 }).catch(console.log)")"
fails guest pgrep -fx 'sleep 601'
workflow_end
logged 'other: main'
lacks FENCE_REPORT_JSON "$LOG"

# An input changes after pre, and a second Picket finds the machine guarded.
workflow_start <<'EOF'
steps:
  - id: late
    run: echo list=allowed.test:7000 >>"$GITHUB_OUTPUT"
  - uses: owner/picket@v1
    with:
      allowlist: ${{ steps.late.outputs.list }}
  - uses: owner/picket@v1
    if: always()
    with:
      start: main
  - if: always()
    run: serve-steps
EOF
locked_down
blocked tcp $ALLOWED4 7000
fails workflow_end
logged_error ': allowlist\. .*start: main'
logged 'guards this machine already'
logged 'The earlier guard stays'
