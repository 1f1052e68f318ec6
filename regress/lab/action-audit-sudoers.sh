#!/bin/bash
# An audited job that edits sudoers and reloads the firewall stays green.
# deadline: 120
. regress/lab/action/lib.sh

github_start
boot
workflow <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      mode: audit
  - run: |
      sudo useradd builder
      echo 'builder ALL=(ALL) NOPASSWD:ALL' | sudo tee /etc/sudoers.d/builder
      sudo chown -R runner: /home/runner/work
      sudo nft flush ruleset
      sudo -u builder sudo -n true
      # As codex-action does, the job gives up its own sudo.
      sudo rm /etc/sudoers.d/runner
EOF
logged '/etc/sudoers.d changed'
record '.result == "warning" and .warnings.critical_findings == 0'
