#!/bin/bash
# Java's resolver works under the guard.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver java -Xshare:auto -XX:TieredStopAtLevel=1 -cp $STAGE/regress Dial
