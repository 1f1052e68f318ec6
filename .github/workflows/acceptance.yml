# The bundle on GitHub's own runners. In the job "guard" the Action is local, so
# it starts in main. In the job "pre" it starts in its pre hook.
name: Acceptance

on:
  push:
    branches: [main]
  workflow_dispatch:
  workflow_call:
    inputs:
      commit:
        description: A commit that holds a bundle, to test instead of a new build
        type: string
        required: true

permissions:
  contents: read

jobs:
  bundle:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    container: debian:12
    steps:
      - run: |
          apt-get update -qq
          apt-get install -y -qq ca-certificates git make
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false
      - if: ${{ !inputs.commit }}
        run: make dist
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: action
          path: ${{ inputs.commit && '.' || 'build/action' }}

  guard:
    needs: bundle
    strategy:
      fail-fast: false
      matrix:
        runner:
          - ubuntu-22.04
          - ubuntu-22.04-arm
          - ubuntu-24.04
          - ubuntu-24.04-arm
          - ubuntu-26.04
          - ubuntu-26.04-arm
        mode: [block, audit]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 35
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: action
          path: picket
      - name: A sandbox, through sudo
        uses: ./picket/sandbox
        with:
          disable-network: true
          memory: 1G
          run: test "$(sudo id -u)" = 0
      - uses: ./picket
        with:
          mode: ${{ matrix.mode }}
          invocation_id: acceptance
          allowlist: example.com
          sandbox: true
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ inputs.commit }}
          path: source
          persist-credentials: false
      - run: bash source/regress/action/accept.sh ${{ matrix.mode }}
      - name: A sandbox, through the guard
        uses: ./picket/sandbox
        with:
          allowlist: example.com
          run: |
            curl --silent --show-error --output /dev/null https://example.com
            if curl --silent https://example.org; then exit 1; fi

      # A runner that cannot reach its watchdog is taken away within a quarter
      # of an hour.
      - name: Last for 20 minutes
        if: startsWith(matrix.runner, 'ubuntu-24.04')
        run: |
          sleep 20m
          bash source/regress/action/accept.sh ${{ matrix.mode }}

  pre:
    needs: bundle
    strategy:
      fail-fast: false
      matrix:
        runner:
          - ubuntu-22.04
          - ubuntu-22.04-arm
          - ubuntu-24.04
          - ubuntu-24.04-arm
          - ubuntu-26.04
          - ubuntu-26.04-arm
        mode: [block, audit]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    permissions:
      actions: read
      contents: read
    env:
      KEY: ${{ matrix.runner }}-${{ matrix.mode }}-${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: $/regress/action/fetch
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ inputs.commit }}
          path: source
          persist-credentials: false
      - name: The job is guarded before the Action's step
        run: bash source/regress/action/accept.sh ${{ matrix.mode }} "$BUILT"
      - uses: $/regress/action/built
        with:
          mode: ${{ matrix.mode }}
          invocation_id: acceptance
          allowlist: example.com
          allow_github_artifacts: true

      - run: head -c 1M /dev/urandom | tee original >sent
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ env.KEY }}
          path: sent
          retention-days: 1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ env.KEY }}
          path: artifact
      - name: The artifact came back
        run: cmp original artifact/sent

      - uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: ${{ env.KEY }}
          path: sent
      - run: rm sent
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: ${{ env.KEY }}
          path: sent
          fail-on-cache-miss: true
      - name: The cache came back
        run: cmp original sent
