#!/bin/bash
# Without a guard everything is reachable and logged, so that the other tests'
# refusals mean something.
. regress/harness/system.sh

far_start
web_start allowed.test
for address in $ALLOWED4 $OTHER6 198.18.7.7; do
	for protocol in tcp udp; do
		far_never "$protocol $address"
		say $protocol "$address" 7000 word
		far_got "$protocol $address 7000 word"
		matches "^packet $protocol $address 7000" "$(far_log)"
	done
done
for server in $UPSTREAM4 $UPSTREAM6 $THIRD4 $THIRD6; do
	expect $OTHER4 "$(lookup "@$server" other.test)"
	expect $OTHER6 "$(lookup "@$server" +tcp other.test AAAA)"
done
expect 4 "$(queries other.test AAAA)"
expect 'hello from allowed.test' "$(as_user curl -sS4 https://allowed.test)"
far_got "https $ALLOWED4 443 allowed.test GET /"

nsd_start test <<<"www 60 A $ALLOWED4"
expect $ALLOWED4 "$(lookup www.test)"

expect '' "$(ip route show default; ip -6 route show default)"
expect 0::/init.scope "$(grep ^0: /proc/self/cgroup)"
