#!/bin/bash
# The machine's resolver may be on loopback, and resolv.conf may be missing.
. regress/harness/system.sh

far_start
socat UDP4-RECVFROM:53,bind=127.0.0.1,fork UDP4:$UPSTREAM4:53 &
await listening udp 53
zone <<<"a.wild.test 60 A $OTHER4"
echo 'nameserver 127.0.0.1' >/etc/resolv.conf
guard_start --allow '*.wild.test:7000'
reaches tcp a.wild.test 7000
expect REFUSED "$(job rcode @127.0.0.1 other.test)"
guard_stop

rm /etc/resolv.conf
exits 125 guard -- true 2>log
matches --upstream "$(cat log)"
guard_start --allow '*.wild.test:7000' --upstream $UPSTREAM4
reaches tcp a.wild.test 7000
fails job say tcp other.test 7000
far_never other.test
