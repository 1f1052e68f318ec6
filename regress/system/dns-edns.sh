#!/bin/bash
# A reply has EDNS only if the query has, and an unknown version gets BADVERS.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
matches 'EDNS: version: 0' "$(job ask +edns allowed.test)"
lacks EDNS "$(job ask +noedns allowed.test)"
expect BADVERS "$(job rcode +edns=1 +noednsnegotiation allowed.test)"
