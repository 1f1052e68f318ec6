#!/bin/bash
# An upstream that is down at the start does not fail the start, opens nothing,
# and is used once it is back.
. regress/harness/system.sh

guard_start --allow allowed.test:7000
expect SERVFAIL "$(job rcode allowed.test)"
far_start
blocked tcp $OTHER4 7000
answered() {
	[ "$(job lookup allowed.test)" = $ALLOWED4 ]
}
await answered
reaches tcp allowed.test 7000
guard_stop
report '.mode == "block"'
