#!/bin/bash
# glibc's resolver works under the guard.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver dial-glibc
