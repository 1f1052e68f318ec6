#!/bin/bash
# An answer with more than 256 addresses grants none of them.
. regress/harness/system.sh

far_start
printf 'over.wild.test 60 A 198.18.%s\n' 0.{0..255} 1.0 | zone
zone <<<"a.wild.test 60 A $ALLOWED4"
guard_start --allow '*.wild.test:7000'
expect SERVFAIL "$(job rcode over.wild.test)"
expect '' "$(grants)"
reaches tcp a.wild.test 7000
