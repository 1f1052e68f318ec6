# The sandbox's step, after the guard has taken sudo away.
on: push
jobs:
  sandbox:
    runs-on: ubuntu-24.04
    steps:
      - uses: owner/picket@v1
        with:
          ephemeral: true
          sandbox: true
          allowlist: allowed.test:7000 other.test:7000
      - uses: owner/picket/sandbox@v1
        with:
          allowlist: allowed.test:7000
          persist-workspace-changes: true
          run: |
            echo guarded >/dev/tcp/allowed.test/7000
            if echo leak >/dev/tcp/other.test/7000; then exit 1; fi
            echo "::error::from the sandbox"
            sudo id -u >kept
      - run: test "$(cat kept)" = 0 && ! sudo -n true
