# Docker stays, and an input comes from an earlier step.
on: push
jobs:
  docker:
    runs-on: ubuntu-24.04
    steps:
      - id: hosts
        run: |
          sudo -n true
          echo list=allowed.test:7000 >>"$GITHUB_OUTPUT"
      - uses: owner/picket@v1
        with:
          ephemeral: true
          start: main
          container_policy: unsafe_preserve
          allowlist: ${{ steps.hosts.outputs.list }}
          apt_packages: lab-tool
          platform_profile: github_hosted_workflow_bootstrap_v5
          disable_broad_github_domains: true
          allow_github_artifacts: true
      - run: |
          lab-tool
          getent hosts productionresultssa3.blob.core.windows.net
          if getent hosts github.com || sudo -n true; then exit 1; fi
          docker run --rm box sh -c '
            (echo from-box; sleep 0.2) | nc -w 5 allowed.test 7000 &&
            ! echo leak | nc -w 1 198.51.100.20 7000'
