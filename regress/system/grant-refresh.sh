#!/bin/bash
# An exact name that is in use is refreshed without a query from the job, and
# its grant follows a change of address.
. regress/harness/system.sh

far_start
zone <<<"moving.test 4 A $ALLOWED4"
guard_start --allow moving.test:7000
await granted $ALLOWED4
sed -i "/^moving/s/$ALLOWED4/$OTHER4/" $STATE/zone
expect NOERROR "$(job rcode moving.test)"
await granted $OTHER4
reaches tcp $OTHER4 7000
reaches tcp $ALLOWED4 7000
