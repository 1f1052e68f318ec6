#!/bin/bash
# Audit mode, with harden-runner's inputs, stops nothing and suggests a list.
. regress/lab/action/lib.sh

far_start
zone <<<"a.b.wild.test 60 A 198.51.100.40"
boot
workflow audit

logged 'Picket is ready: mode audit, profile none'
far_got "tcp [^ ]+ 7000 observed"
logged '::notice title=Picket would.block::.*other\.test'
record '.mode == "audit" and row("other.test"; "would_block") and
    row("a.b.wild.test"; "allowed") and
    .suggested_allowlist == ["ip 198.51.100.41 tcp 443", "other.test:7000"]'
