#!/bin/bash
# cgroup v2 is found where a hybrid layout keeps it.
. regress/harness/system.sh

far_start
umount $CGROUPS
mount -t tmpfs tmpfs $CGROUPS
mkdir $CGROUPS/unified
mount -t cgroup2 cgroup2 $CGROUPS/unified
guard_start --allow allowed.test:7000
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
guard_stop
clean
