# Only Fence's inputs, and another action with a pre hook.
on: push
jobs:
  block:
    runs-on: ubuntu-24.04
    steps:
      - uses: owner/picket@v1
        with:
          allowlist: |
            allowed.test
            # The echo server.
            hostname allowed.test tcp 7000
      - uses: owner/other@v1
      - name: Use the network
        run: |
          source "$HARNESS/client.sh"
          getent hosts github.com
          say tcp allowed.test 7000 from-step
          if say tcp other.test 7000 leak; then exit 1; fi
          if say tcp 198.51.100.20 7000 leak; then exit 1; fi
      - name: Ask an allowed address for another site
        run: |
          curl -ksS https://allowed.test/listed
          if curl -k --connect-to ::allowed.test: https://tenant.test/leak; then exit 1; fi
      - name: Look for root
        run: |
          if sudo -n true || docker info; then exit 1; fi
