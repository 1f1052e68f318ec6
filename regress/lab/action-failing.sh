#!/bin/bash
# A local Action starts in main, and reports after a step has failed.
. regress/lab/action/lib.sh

far_start
boot
fails workflow failing

far_got "tcp [^ ]+ 7000 from-step"
lacks '\| went on' "$LOG"
logged 'Success - Post ./picket'
record 'row("other.test"; "blocked")'
test -f $GUEST/run/picket/mine/ready.json
