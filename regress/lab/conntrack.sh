#!/bin/bash
# On a machine with Docker, half-closed connections last, a container's too, and
# loopback is not tracked.
. regress/harness/conntrack.sh
. regress/lab/guest/lab.sh

far_start
boot
import_box
run_start --container-policy unsafe_preserve --allow allowed.test:80 \
    --allow allowed.test:5432
late_start
step "$HALF_CLOSED"
untracked
expect word "$(step 'echo word | docker run --rm -i box nc allowed.test 5432')"
reported '.violations == 0'
