#!/bin/bash
# The command runs as the sudo caller or as --user, and never as root.
. regress/harness/system.sh

echo 'second:x:4243:4243::/:/bin/sh' >>/etc/passwd
printf '%s\n' second:x:4243: "extra:x:4300:$ACCOUNT" >>/etc/group
expect "$(as_user id)" "$(picket exec -- id)"
expect "uid=4243(second) gid=4243(second) groups=4243(second)" \
    "$(picket exec --user second -- id)"

exits 125 picket exec --user root -- touch ran
exits 125 picket exec --user nobody-at-all -- touch ran
exits 125 env SUDO_UID=0 SUDO_GID=0 picket exec -- touch ran
exits 125 env SUDO_UID=junk picket exec -- touch ran
exits 125 env SUDO_UID=65521 picket exec -- touch ran
exits 125 env -u SUDO_UID -u SUDO_GID picket exec -- touch ran 2>log
matches --user "$(cat log)"
fails test -e ran
clean
