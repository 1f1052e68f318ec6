#!/bin/bash
# A name whose answer is late delays no other name.
. regress/harness/system.sh

far_start
zone <<EOF
late.wild.test 60 A $OTHER4
late.wild.test hold
*.wild.test 60 A $ALLOWED4
EOF
guard_start --allow '*.wild.test:7000'
job py '
import stub, wire
sock = stub.tcp()
replies = sock.makefile("rb")
sock.sendall(wire.framed(wire.query("late.wild.test", ident=1)) +
             wire.framed(wire.query("quick.wild.test", ident=2)))
assert stub.summary(wire.read_framed(replies)) == (2, "NOERROR", 1)
open("overtaken", "w").close()
assert stub.summary(wire.read_framed(replies)) == (1, "NOERROR", 1)' &
await test -e overtaken
unzone hold
wait $!
