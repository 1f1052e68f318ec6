#!/bin/bash
# Nothing is asked before the table stands. Conntrack may start only with it,
# and the reply to an earlier question would be refused as a stranger's.
. regress/harness/system.sh

far_start
zone <<<'allowed.test slow 1'
fwd=$STAGE/libexec/picket/picket-fwd
cp "$fwd" "$fwd.real"
printf '%s\n' '#!/bin/sh' 'sleep 0.5' "exec $fwd.real" >"$fwd"
guard --allow allowed.test:7000 -- dial-glibc allowed.test 7000 hello
report '.totals.inbound_refused == 0'
