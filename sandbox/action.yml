name: Picket sandbox
description: Run a step inside gVisor, with its own limits and allowlist

# No input has a default here: a blank one counts as not given.
inputs:
  run:
    description: The script, for bash -euo pipefail
    required: true
  env:
    description: Variables for it, as KEY=VALUE lines
  persist-workspace-changes:
    description: true keeps its changes to the workspace; .git stays read-only
  disable-network:
    description: true leaves it only its own loopback
  allow-checkout-credentials:
    description: true starts it even if actions/checkout left a token or a key
  rootfs-image:
    description: A folder or an OCI image (default, the machine's system folders)
  allowlist:
    description: What it may reach, of that which the job may
  policy:
    description: The text or the path of a .fence file, or the name of a shipped tier
  memory:
    description: Its limit of memory, such as 2G
  cpus:
    description: Its limit of processors, such as 1 or 0.5
  timeout:
    description: Its limit of time, such as 30m

runs:
  using: node24
  main: main.mjs

branding:
  icon: box
  color: green
