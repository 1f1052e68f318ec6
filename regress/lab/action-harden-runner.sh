#!/bin/bash
# Workflows for harden-runner run with only their "uses:" line changed.
# deadline: 200
. regress/lab/action/start.sh

BLOCK='egress-policy: block,
    allowed-endpoints: "allowed.test:7000 *.cdn.test:443 *:6443"'

github_start
boot

started 'egress-policy: audit, use-policy-store: true, api-key: a'
untouched
fails workflow_end
logged_error 'cannot read StepSecurity.s policy store'

# The token is no secret to the runner, which would mask it in the log.
started "$BLOCK, disable-sudo-and-containers: true, disable-telemetry: true,
    disable-file-monitoring: false, use-policy-store: false, api-key: '',
    deploy-on-self-hosted-vm: true, token: kept-private" \
    'lab: {environment: self-hosted}'
reaches tcp allowed.test 7000
locked_down
exits 1 guest grep -rlD skip kept-private /run/picket /run/systemd/transient \
    /var/lib/picket-action $TEMP
workflow_end
lacks 'Unexpected input|harden-runner leaves' "$LOG"
lacks kept-private "$(grep -v '^  token: ' <<<"$LOG")"

restart_guest
started "$BLOCK"
locked_down
workflow_end
logged 'removed sudo, which harden-runner leaves.*"disable-sudo: false"'

restart_guest
started "$BLOCK, disable-sudo: false"
step 'sudo -n true'
fails step 'docker info'
blocked tcp $OTHER4 7000
workflow_end
logged '^##\[warning\]"disable-sudo: false" keeps sudo'
logged 'removed Docker.*"container_policy: unsafe_preserve"'
