# The five steps of docs/releasing.md. Their logic is in mk/release/.
name: Release

on:
  push:
    branches: [main]
    paths: [VERSION]
  workflow_dispatch:

permissions:
  contents: read

concurrency: release

jobs:
  build:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container: debian:12
    steps:
      - run: |
          apt-get update -qq
          apt-get install -y -qq ca-certificates git make
          git config --global safe.directory '*'
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - run: mk/release/build.sh build
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release
          path: build

  attest:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      attestations: write
      contents: read
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-path: assets/*

  commit:
    needs: attest
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      contents: write
    outputs:
      commit: ${{ steps.commit.outputs.commit }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: build
      - id: commit
        env:
          KEY: ${{ secrets.RELEASE_SIGNING_KEY }}
        run: |
          commit=$(mk/release/commit.sh build <<<"$KEY")
          echo "commit=$commit" >>"$GITHUB_OUTPUT"

  accept:
    needs: commit
    permissions:
      actions: read
      contents: read
    uses: ./.github/workflows/acceptance.yml
    with:
      commit: ${{ needs.commit.outputs.commit }}

  publish:
    needs: [commit, accept]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: build
      - run: mk/release/publish.sh "$GITHUB_REPOSITORY" build "$COMMIT"
        env:
          COMMIT: ${{ needs.commit.outputs.commit }}
          GH_TOKEN: ${{ github.token }}

  announce:
    needs: [commit, publish]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      attestations: read
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: mk/release/announce.sh "$GITHUB_REPOSITORY" "$COMMIT"
        env:
          COMMIT: ${{ needs.commit.outputs.commit }}
          GH_TOKEN: ${{ github.token }}
