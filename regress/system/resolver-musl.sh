#!/bin/bash
# musl's does, which ends its search at a REFUSED.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver dial-musl
