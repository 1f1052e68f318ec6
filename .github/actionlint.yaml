# GitHub's own runners, which actionlint does not know yet.
self-hosted-runner:
  labels: [ubuntu-26.04, ubuntu-26.04-arm]

# Nor does it know "uses: $/PATH", for an action at the workflow's own commit.
paths:
  .github/workflows/acceptance.yml:
    ignore:
      - 'specifying action "\$/.+" in invalid format because ref is missing'
