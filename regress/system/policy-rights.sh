#!/bin/bash
# exec and run open the files that they are given with the permissions of the
# right account.
. regress/harness/plan.sh

ip link set lo up
echo nameserver 192.0.2.1 >/etc/resolv.conf
echo "readers:x:4343:$ACCOUNT" >>/etc/group
echo secret-word >list

# Root's own groups must not count.
chmod 640 list
for option in --allowlist --endpoints; do
	exits 125 setpriv --groups 0 picket exec $option list -- true 2>log
	matches "cannot read list as the job's user.*denied" "$(cat log)"
	lacks secret-word "$(cat log)"
done
echo a.test >list
chgrp readers list
picket exec --allowlist list --report report.json -- true
expect "$ACCOUNT" "$(stat -c %U report.json)"

exits 125 picket exec --report /etc/report.json -- touch ran 2>log
matches 'cannot write /etc/report.json' "$(cat log)"
exits 125 picket exec --report new.json --allow a.test:0 -- touch ran
exits 125 picket exec --report new.json --alow a.test -- touch ran
exits 125 picket exec --report new.json
fails test -e ran -o -e new.json -o -e /etc/report.json

# This config is invalid, so that even a trusted one starts nothing.
echo '{"schema_version": 2}' >config
complaint() {
	exits 1 picket run --config "$@" 2>&1
}
matches 'no user "runner"' "$(complaint config)"
echo runner:x:4444:4444::/:/bin/sh >>/etc/passwd
matches 'schema_version 2' "$(complaint config)"
ln -s config link
mkfifo fifo
install -m 664 config shared
install -m 644 -o "$ACCOUNT" config owned
for file in link fifo shared owned; do
	matches "$file must be a regular file" "$(complaint $file)"
done
