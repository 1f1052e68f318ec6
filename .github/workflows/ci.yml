name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # The lab builds its guest from Debian's mirror, and the tests make
    # namespaces, cgroups and firewalls of their own.
    container:
      image: debian:12
      options: --privileged --cgroupns=host --init --volume /var/cache/picket-lab
    steps:
      - run: |
          apt-get update -qq
          apt-get install -y -qq bzip2 ca-certificates git make
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
