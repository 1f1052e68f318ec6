#!/bin/bash
# IPv6 works from a cold neighbour cache.
. regress/harness/system.sh

far_start
guard_start --allow "[$FAR6]:7000"
ip -6 neighbour flush dev near0
far ip -6 neighbour flush dev far0
reaches tcp $FAR6 7000
