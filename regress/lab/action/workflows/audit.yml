# harden-runner's inputs.
on: push
jobs:
  audit:
    runs-on: ubuntu-24.04
    steps:
      - uses: owner/picket@v1
        with:
          ephemeral: true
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
          # It names no host, and post comes before Picket tires of waiting.
          (: <>/dev/tcp/198.51.100.41/443) || :
