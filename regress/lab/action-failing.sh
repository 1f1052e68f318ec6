#!/bin/bash
# The runner skips a local Action's pre hook, so it starts in main. It reports
# after a step has failed.
# deadline: 120
. regress/lab/action/lib.sh

cp -r "$GITHUB/actions/owner/picket" $DISK/srv
github_start
boot
workflow_start <<'EOF'
steps:
  - run: cp -r /srv/picket .
  - name: Picket
    uses: ./picket
    with:
      config: |
        {"schema_version": 1, "mode": "block", "invocation_id": "mine",
         "allowlist": [{"destination_type": "hostname",
           "destination": "allowed.test", "protocol": "tcp", "port": 7000}]}
  - run: serve-steps
  - name: Later
    run: "true"
EOF
reaches tcp allowed.test 7000
fails job say tcp other.test 7000 leak
matches Read-only "$(exits 1 step 'touch picket/action/post.mjs' 2>&1)"
fails workflow_end 1

concluded Picket succeeded
logged 'Picket is ready'
concluded Later skipped
concluded 'Post Picket' succeeded
record 'row("other.test"; "blocked")'
test -f $GUEST/run/picket/mine/ready.json
