#!/bin/bash
# Without cgroup v2, Picket says so and runs nothing.
. regress/harness/system.sh

guard -- true
umount $CGROUPS
exits 125 picket exec -- touch ran 2>log
matches cgroup "$(cat log)"
fails test -e ran
expect '' "$(tables)"
