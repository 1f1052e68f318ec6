#!/bin/bash
# The code that stays root stays small.
. regress/harness/system.sh

between 1 1499 "$(cat $SOURCE/monitor/*.c | wc -l)"
