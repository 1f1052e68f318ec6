#!/bin/bash
# "ip netns exec" hides cgroup v2, and init's mounts need not have it either.
. regress/harness/system.sh

far_start
ip netns attach near $$
umount $CGROUPS
unshare -m bash -ec "mount -t cgroup2 cgroup2 $CGROUPS
    ip netns exec near picket exec --allow allowed.test:7000 -- sh -ec '
        dial-glibc allowed.test 7000 hello; ! dial-glibc $OTHER4 7000 secret'
    exit"
far_got 'tcp [^ ]+ 7000 hello'
far_never $OTHER4
