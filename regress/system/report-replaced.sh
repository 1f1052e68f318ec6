#!/bin/bash
# A report replaces a longer file whole, and can go down a pipe.
. regress/harness/system.sh

as_user sh -c 'yes | head -c 100000 >guard.json'
guard -- true
report '.network == []'
as_user mkfifo pipe
jq -e '.network == []' pipe &
picket exec --report pipe -- true
wait $!
