#!/bin/bash
# A sandbox's half-closed connections last, and its loopback is not tracked.
. regress/harness/conntrack.sh
. regress/harness/sandbox.sh

far_start
late_start
box --allow allowed.test:80 --allow allowed.test:5432 <<<"$HALF_CLOSED"
untracked
report '.violations == 0'
