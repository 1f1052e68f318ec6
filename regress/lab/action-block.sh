#!/bin/bash
# A workflow written for Fence runs on a hosted runner, whose own traffic goes
# through the firewall too.
# deadline: 120
. regress/lab/action/lib.sh

github_start allowed.test tenant.test
boot
workflow_start <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      allowlist: |
        allowed.test
        # The echo server.
        hostname allowed.test tcp 7000
  - uses: owner/other@v1
  - run: serve-steps
EOF
job getent hosts github.com
reaches tcp allowed.test 7000
expect REFUSED "$(job rcode other.test)"
blocked tcp $OTHER4 7000
job curl -fsS https://allowed.test/listed
fails job curl -k --connect-to ::allowed.test: https://tenant.test/leak
fails step 'sudo -n true'
fails step 'docker info'
# The storage account that takes the runner's log is closed to steps.
fails job getent hosts "$(account 3)"
workflow_end

logged 'Picket is ready: mode block, profile github-hosted'
far_never '/leak|other.test'
far_got "https [^ ]+ 443 $(account 3) PUT"

# Another action's pre hook is covered.
far_got "tcp [^ ]+ 7000 from-hook"
far_never 198.51.100.50
logged 'hook: 198.51.100.50 E'

logged '^ +- other\.test +DNS query'
logged '^##\[warning\]blocked other\.test'
matches '^#+ .*Picket' "$SUMMARY"
record '.mode == "block" and .result == "warning" and
    .controls.sudo == "disabled_verified" and .controls.protection_available and
    row("allowed.test"; "allowed") and row("198.51.100.20"; "blocked")'

# post unlocks nothing.
fails guest runuser -u runner -- sudo -n true
expect yes "$(guest systemctl show -P Transient picket-action)"
# shellcheck disable=SC2016
matches '^root /var/lib/picket-action/' "$(guest sh -c \
    'stat -c "%U %n" "$(readlink /proc/$(pidof picket-monitor)/exe)"')"
