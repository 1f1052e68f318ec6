#!/bin/bash
# A grant outlives its TTL and then ends, while open connections go on.
# deadline: 90
. regress/harness/system.sh

far_start
zone <<<"a.wild.test 1 A $ALLOWED4"
guard_start --allow '*.wild.test:7000'
expect $ALLOWED4 "$(job lookup a.wild.test)"
mkfifo feed
job bash -c "socat -u PIPE:feed TCP:$ALLOWED4:7000 &"
exec {feed}>feed
echo before >&$feed
far_got "tcp $ALLOWED4 7000 before"

sleep 2 # past the TTL, as a JVM would be
reaches tcp $ALLOWED4 7000
PATIENCE=45 await not granted $ALLOWED4
blocked tcp $ALLOWED4 7000
echo after >&$feed
far_got "tcp $ALLOWED4 7000 after"
reaches tcp a.wild.test 7000
