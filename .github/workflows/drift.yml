# The latest release, verified again and run on this week's runner images.
name: Drift

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  latest:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      attestations: read
      contents: read
    outputs:
      commit: ${{ steps.verify.outputs.commit }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: verify
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          commit=$(mk/release/verify.sh "$GITHUB_REPOSITORY")
          echo "commit=$commit" >>"$GITHUB_OUTPUT"

  accept:
    needs: latest
    permissions:
      actions: read
      contents: read
    uses: ./.github/workflows/acceptance.yml
    with:
      commit: ${{ needs.latest.outputs.commit }}
