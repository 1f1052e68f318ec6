#!/bin/bash
# Audit mode, with harden-runner's inputs, stops nothing and suggests a list.
# deadline: 120
. regress/lab/action/lib.sh

github_start
zone <<<"a.b.wild.test 60 A 198.51.100.40"
boot
workflow <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      egress-policy: audit
      allowed-endpoints: >
        allowed.test:7000
        *.wild.test:7000
  - run: |
      source "$HARNESS/client.sh"
      say tcp a.b.wild.test 7000 deep
      say tcp other.test 7000 observed
      sudo -n true
      docker info >/dev/null
      # This names no host, and post comes before Picket stops waiting for one.
      (: <>/dev/tcp/198.51.100.41/443) || :
EOF

logged 'Picket is ready: mode audit, profile github-hosted'
far_got "tcp [^ ]+ 7000 observed"
logged '^##\[notice\].*other\.test'
matches 'Picket would.block' "$(jq -r '.. | .title? // empty' "$JOB/result.json")"
record '.mode == "audit" and row("other.test"; "would_block") and
    row("a.b.wild.test"; "allowed") and
    .suggested_allowlist == ["ip 198.51.100.41 tcp 443", "other.test:7000"]'
