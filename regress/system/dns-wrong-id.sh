#!/bin/bash
# A datagram with the wrong id or question is ignored, whatever it contains, and
# the reply that follows it is used.
. regress/harness/system.sh

far_start
zone <<EOF
unsound.wild.test decoy id elsewhere.test 60 A $OTHER4
sound.wild.test decoy id sound.wild.test 60 A $OTHER4
name.wild.test decoy name elsewhere.test 60 A $OTHER4
type.wild.test decoy type type.wild.test 60 A $OTHER4
EOF
printf "%s.wild.test 60 A $ALLOWED4\n" unsound sound name type | zone
guard_start --allow '*.wild.test:7000'
for name in sound unsound name type; do
	expect "$name $ALLOWED4" "$name $(job lookup $name.wild.test)"
	expect 1 "$(queries $name.wild.test)"
done
reaches tcp $ALLOWED4 7000
blocked tcp $OTHER4 7000
