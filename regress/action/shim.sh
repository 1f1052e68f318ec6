#!/bin/bash
# Runs the shim's node:test files under the Node that a runner has.
. regress/harness/assert.sh

[ -d "$BUILD/tools" ] || skip "Node 24 needs micromamba"
exec "$BUILD/tools/bin/node" --test regress/action/*.test.mjs
