# GitHub's own runners, which actionlint does not know yet.
self-hosted-runner:
  labels: [ubuntu-26.04, ubuntu-26.04-arm]
