#!/bin/bash
# A signal to the whole process group, as CI runners send, spares the roles.
. regress/harness/system.sh

far_start
setsid picket exec --allow allowed.test:7000 -- sh -c "
	trap 'dial-glibc allowed.test 7000 farewell; exit 42' TERM
	sleep 600 & touch ready; wait" &
await test -e ready
kill -TERM -- -$!
exits 42 wait $!
far_got 'tcp [^ ]+ 7000 farewell'
clean
