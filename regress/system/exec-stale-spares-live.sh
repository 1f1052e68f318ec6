#!/bin/bash
# The cleanup of stale guards leaves alone a running guard, and anything that
# only resembles Picket's.
. regress/harness/system.sh

far_start
nft add table inet picket_theirs
mkdir $CGROUPS/picket-theirs
guard_start --allow allowed.test:7000
GUARD=second guard -- true
reaches tcp allowed.test 7000
blocked tcp $OTHER4 7000
guard_stop
expect picket_theirs "$(tables)"
expect $CGROUPS/picket-theirs "$(cgroups)"
