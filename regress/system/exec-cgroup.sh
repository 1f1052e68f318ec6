#!/bin/bash
# The command cannot leave its cgroup, even for one that its user owns.
. regress/harness/system.sh

far_start
mkdir $CGROUPS/delegated
chown -R $ACCOUNT $CGROUPS/delegated $CGROUPS/cgroup.procs
move="echo \$\$ >$CGROUPS/delegated/cgroup.procs"
as_user sh -c "$move"

# If the user could leave through the root cgroup, the command does not run.
exits 125 guard -- touch ran 2>log
matches cgroup.procs "$(cat log)"
fails test -e ran
chown root $CGROUPS/cgroup.procs

guard_start
matches '^0::/picket-[0-9a-f]{12}$' "$(cat "/proc/$(job_pid)/cgroup")"
fails job sh -c "$move"
fails job sh -c "echo \$\$ >$CGROUPS/cgroup.procs"
fails job mkdir "$(cgroups)/inner"
fails job setsid -w unshare -UrC dial-glibc $OTHER4 7000 secret
fails job unshare -Urn dial-glibc $OTHER4 7000 secret
far_never $OTHER4
