#!/bin/bash
# A stub resolver on loopback, like systemd-resolved's, does not bypass
# the policy.
. regress/harness/system.sh

far_start
socat UDP4-RECVFROM:53,bind=127.0.0.53,fork UDP4:$UPSTREAM4:53 &
await listening udp 53
mkdir -p /run/systemd/resolve
echo 'nameserver 127.0.0.53' >/run/systemd/resolve/stub-resolv.conf
echo "nameserver $UPSTREAM4" >/run/systemd/resolve/resolv.conf
ln -sf ../run/systemd/resolve/stub-resolv.conf /etc/resolv.conf

guard_start --allow allowed.test:7000
reaches tcp allowed.test 7000
expect REFUSED "$(job rcode other.test)"
expect REFUSED "$(job rcode @127.0.0.53 other.test)"
far_never other.test
expect $OTHER4 "$(lookup other.test)"
expect 'nameserver 127.0.0.53' "$(cat /etc/resolv.conf)"
job test -L /etc/resolv.conf
matches '^nameserver 127\.80\.' "$(job cat /etc/resolv.conf)"
