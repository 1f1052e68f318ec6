# The runner calls the pre hook only of an action that it has downloaded itself,
# and "uses" cannot name a commit that is known only at run time. So
# acceptance.yml uses this action and then ../built, whose folder this action's
# pre hook replaces with the artifact that holds the Action and its bundle.
name: Fetch the built Action
description: Puts this run's artifact "action" in ../built, and sets BUILT to that folder

inputs:
  token:
    description: A token that may read this run's artifacts
    default: ${{ github.token }}

runs:
  using: node24
  pre: pre.mjs
  main: main.mjs
