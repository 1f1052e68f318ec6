#!/bin/bash
# A reply that finds its client gone causes no ICMP error to the server that the
# client addressed, because the error would quote the refused name.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000 --upstream $UPSTREAM4 --upstream $UPSTREAM6
for server in $UPSTREAM4 $UPSTREAM6 $THIRD4 $THIRD6; do
	expect REFUSED "$(job rcode +noedns "@$server" secret.test)"
done

# The second replies come in order, so this one follows all the others.
exits 2 job dial-musl secret.test 7000 secret
reaches tcp allowed.test 7000
far_never "packet icmp6? ($UPSTREAM4|$UPSTREAM6|$THIRD4|$THIRD6)"
