#!/bin/bash
# A workflow that was written for Fence works on the mock hosted runner.
. regress/lab/action/lib.sh

far_start
profile_zone
web_start allowed.test tenant.test
boot
workflow block --env RUNNER_ENVIRONMENT=github-hosted

logged 'Picket is ready: mode block, profile github-hosted'
far_got "tcp [^ ]+ 7000 from-step"
far_got 'https [^ ]+ 443 allowed.test GET /listed'
far_never '/?leak|other.test'

# Another action's pre hook is covered.
far_got "tcp [^ ]+ 7000 from-hook"
far_never 198.51.100.50
logged 'hook: 198.51.100.50 E'

logged '\| +- other\.test +DNS query'
logged '::warning title=Picket blocked::blocked other\.test'
logged 'Summary - #+ .*Picket'
record '.mode == "block" and .result == "healthy" and
    .controls.sudo == "disabled_verified" and .controls.protection_available and
    row("allowed.test"; "allowed") and row("198.51.100.20"; "blocked")'

# The runner can still upload its log, to a storage account that steps cannot
# resolve.
fails job getent hosts "$(account 3)"
worker "import socket; socket.gethostbyname('$(account 3)')"

# The post stage does not undo the lockdown.
fails step 'sudo -n true'
blocked tcp $OTHER4 7000
expect yes "$(guest systemctl show -P Transient picket-action)"
# shellcheck disable=SC2016
matches '^root /var/lib/picket-action/' "$(guest sh -c \
    'stat -c "%U %n" "$(readlink /proc/$(pidof picket-monitor)/exe)"')"
