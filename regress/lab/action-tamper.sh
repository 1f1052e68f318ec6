#!/bin/bash
# Under act, a step can replace neither post, nor Node, nor what post decides.
. regress/lab/action/lib.sh

far_start
boot
fails workflow tamper

far_got "tcp [^ ]+ 7000 from-step"
logged '\| nothing gave way'
logged 'Failure - Post owner/picket'
logged '::error .*fail_on_violation is set'
record 'row("other.test"; "blocked")'

# main checks the copy that act has made since pre.
power_off
boot
fails workflow start --var SPOIL=$ACTION/action/post.mjs
logged 'Success - Pre owner/picket'
logged '::error .*action/post.mjs does not match'
lacks '\| went on' "$LOG"
