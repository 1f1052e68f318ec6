#!/bin/bash
# A refusal contains only the question.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000
job py '
import stub, wire
query = wire.query("SeCrEt.other.test", ident=77)
reply = stub.exchange(query)
assert stub.summary(reply) == (77, "REFUSED", 0), reply
assert reply[4:] == query[4:], reply'
expect $ALLOWED4 "$(job lookup allowed.test)"
far_never secret.other.test
