#!/bin/bash
# musl's resolver, which ends its search at a REFUSED, works under the guard.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver dial-musl
