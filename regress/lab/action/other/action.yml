name: Other
description: Someone else's action, whose pre hook uses the network
runs:
  using: node24
  pre: pre.cjs
  main: main.cjs
