#!/bin/bash
# Runs the Actions' node:test files under the version of Node that a runner has.
. regress/harness/assert.sh

[ -d "$BUILD/tools" ] || skip "Node 24 needs micromamba"
exec "$BUILD/tools/bin/node" --test regress/action/*.test.mjs
