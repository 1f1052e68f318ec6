#!/bin/bash
# No answer opens a link-local, metadata, multicast or unspecified address.
# This looks only at answers and sets: nothing is sent to any of them.
. regress/harness/system.sh

far_start
addresses=(169.254.0.1 169.254.169.254 168.63.129.16 224.0.0.1 239.1.2.3
    0.0.0.0 255.255.255.255 :: fe80::1 ff02::1 fd00:ec2::254
    ::ffff:169.254.169.254)
guard_start --allow '*.wild.test:7000' --wildcard-budget 64
for n in "${!addresses[@]}"; do
	type=A
	[[ ${addresses[n]} != *:* ]] || type=AAAA
	zone <<<"n$n.wild.test 60 $type ${addresses[n]}"
	expect '' "$(job lookup "n$n.wild.test" $type)"
	far_got "dns udp $UPSTREAM4 n$n.wild.test $type"
done
zone <<EOF
mixed.wild.test 60 A $ALLOWED4
mixed.wild.test 60 A 169.254.0.1
sound.wild.test 60 A $ALLOWED4
EOF
lacks 169.254 "$(job ask mixed.wild.test)"
expect $ALLOWED4 "$(job lookup sound.wild.test)"
expect $ALLOWED4 "$(grants | cut -d ' ' -f 1)"
