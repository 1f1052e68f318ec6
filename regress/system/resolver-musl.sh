#!/bin/bash
# musl's resolver, which ends its search at a REFUSED, works under the guard.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver dial-musl

# A refused name fails long before musl's timeout of 5 seconds, with any ndots.
for name in other.test other.test. mail; do
	start=$(date +%s%3N)
	exits 2 job dial-musl $name 7000 secret
	between 0 2000 $(($(date +%s%3N) - start))
done
expect REFUSED "$(job rcode +noedns other.test)"
far_never "other.test[^ ]*|mail[^ ]*|secret"
