#!/bin/bash
# No query goes upstream before the table is installed. Conntrack may start only
# with the table, and would treat the reply to an earlier query as a new inbound
# packet.
. regress/harness/system.sh

far_start
zone <<<'allowed.test slow 1'
fwd=$STAGE/libexec/picket/picket-fwd
cp "$fwd" "$fwd.real"
printf '%s\n' '#!/bin/sh' 'sleep 0.5' "exec $fwd.real" >"$fwd"
guard --allow allowed.test:7000 -- dial-glibc allowed.test 7000 hello
report '.totals.inbound_refused == 0'
