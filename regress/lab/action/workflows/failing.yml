# A step fails. The Action is local, so the runner skips its pre hook.
on: push
jobs:
  failing:
    runs-on: ubuntu-24.04
    steps:
      - run: cp -r /home/runner/work/_actions/owner/picket/v1 picket
      - uses: ./picket
        with:
          ephemeral: true
          config: |
            {"schema_version": 1, "mode": "block", "invocation_id": "mine",
             "allowlist": [{"destination_type": "hostname",
               "destination": "allowed.test", "protocol": "tcp", "port": 7000}]}
      - run: |
          source "$HARNESS/client.sh"
          say tcp allowed.test 7000 from-step
          if touch picket/action/post.mjs; then exit 0; fi
          say tcp other.test 7000 leak
      - run: echo "went on"
