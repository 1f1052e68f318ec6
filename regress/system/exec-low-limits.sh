#!/bin/bash
# Resource limits that are too low for the roles are reported before anything
# changes.
. regress/harness/system.sh

far_start
for limit in nofile=32:n fsize=1000000:f; do
	exits 125 prlimit "--${limit%:*}" picket exec -- touch ran 2>log
	matches "raise it with ulimit -${limit#*:}" "$(cat log)"
	fails test -e ran
	clean
done
prlimit --nofile=64 --fsize=$((32 << 20)) picket exec --report guard.json \
    --allow allowed.test:7000 -- dial-glibc allowed.test 7000 hello
far_got "tcp [^ ]+ 7000 hello"
