#!/bin/bash
# An allowlist may have a byte-order mark, CRLF, comments and stray whitespace.
. regress/harness/system.sh

far_start
printf '\xef\xbb\xbf# ours\r\n\r\n\tAllowed.Test:7000  # why\r\n%s' \
    $OTHER4:7001 >list
guard_start --allowlist list
reaches tcp allowed.test 7000
reaches tcp $OTHER4 7001
blocked tcp $OTHER4 7000
