#!/bin/bash
# An address stays open for 15 minutes only on the ports where the name is
# checked.
. regress/harness/names.sh

left() {
	grants | awk -v port="$1" '$3 == port { print $4 }'
}

far_start
sink_start
zone <<<"a.wild.test 1 A $ALLOWED4"
rules=(--allow '*.wild.test' --allow '*.wild.test:80' --allow '*.wild.test:7000')
guard_start "${rules[@]}"
expect $ALLOWED4 "$(job lookup a.wild.test)"
between 880 901 "$(left 443)"
between 880 901 "$(left 80)"
between 1 31 "$(left 7000)"
sleep 3 # past the TTL, as a JVM would be
streams "passes(hello('a.wild.test'), host='$ALLOWED4')"
guard_stop

guard_start "${rules[@]}" --name-check off
expect $ALLOWED4 "$(job lookup a.wild.test)"
between 1 31 "$(left 443)"
