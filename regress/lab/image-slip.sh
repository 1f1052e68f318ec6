#!/bin/bash
# What an image has given the job by mistake goes back to root, and the job
# starts. A failed start leaves every owner and mode as it was.
# deadline: 240
. regress/lab/guest/lab.sh

owners() {
	guest find / /etc /usr /opt -maxdepth 3 -xdev -path /var -prune -o \
	    -printf '%p %U %G %m\n' | sort
}

closed() {
	fails step "chmod u+w $1"
	fails step "test -w $1"
}

# Single folders and files, by owner, by mode and by ACL.
boot
guest sh -ec 'chown runner: / /usr/local/lib /opt /etc/sudoers.d/README
    chmod 755 /opt
    install -d -o runner /opt/vendor /etc/own
    install -o runner -m 644 /dev/null /opt/vendor/v.service
    ln -s /opt/vendor/v.service /etc/systemd/system
    chown runner /usr/lib/cargo/bin; chmod 555 /usr/lib/cargo/bin
    chmod 777 /usr/libexec
    setfacl -m u:runner:rwx /usr/sbin/visudo /usr/sbin /etc/sudoers.d'
before=$(owners && guest getfacl /usr/sbin)
refused 'cannot protect /gone' --protect /gone
expect "$before" "$(owners && guest getfacl /usr/sbin)"

run_start
matches 'runner could change /usr/local/lib, which is given back to root' \
    "$(run_log)"
report '.result == "healthy" and
    (["/", "/opt/vendor", "/usr/libexec"] - .machine.reclaimed_paths == [])'
for path in / /etc/sudoers.d{,/README} /opt/vendor/v.service /usr/libexec \
    /usr/lib/cargo/bin /usr/sbin{,/visudo}; do
	closed "$path"
done
for path in /usr/local/lib/systemd /opt/vendor{,/v.service}; do
	matches 'not permitted' "$(fails rename_unmounted "$path" 2>&1)"
done
fails step 'chmod -t /usr/local/lib'
step 'mkdir /usr/local/lib/tool /opt/tool /opt/vendor/tool /etc/own/new'
rename_unmounted /usr/local/lib/tool

# Files of the job's in root's directories, as "sudo mv" leaves them. The job can
# still use them, and still write those that root does not run.
power_off
boot
library=$(guest sh -c 'echo /usr/lib/*-linux-gnu')/libown.so
guest sh -ec "install -o runner -m 700 /usr/bin/id /usr/bin/own-id
    install -o runner -m 644 /dev/null /etc/profile.d/own.sh
    install -m 666 /dev/null $library
    install -o runner /usr/bin/id /opt/linked; ln -s /opt/linked /usr/sbin
    chown runner /etc/hosts /etc/subuid"
run_start
for path in /usr/bin/own-id /etc/profile.d/own.sh /etc/subuid "$library"; do
	closed "$path"
done
fails step 'ln /usr/bin/own-id ~/link'
expect 1001 "$(step 'own-id -u')"
step 'echo >>/etc/hosts; echo >>/opt/linked'
fails guest mountpoint -q /usr/sbin
report '.result == "healthy" and .controls.sudo == "disabled_verified"'

# Whole trees.
power_off
boot
guest sh -ec 'chown runner: /usr /usr/lib /usr/local /usr/share
    chown -hR runner: /etc /usr/sbin /usr/lib/systemd /usr/local/libexec \
        /usr/share/dbus-1
    install -o runner -m 6755 /usr/bin/id /usr/sbin/own-id'
before=$(owners)
refused 'cannot protect /gone' --protect /gone
expect "$before" "$(owners)"

run_start
report '.result == "healthy" and .controls.sudo == "disabled_verified" and
    any(.machine.reclaimed_paths[]; test("^/etc and [0-9]+ paths below it$"))'
expect '' "$(guest find /etc /usr/{sbin,lib/systemd,local/libexec} -user runner)"
for path in /etc{,/profile,/nsswitch.conf,/cron.d} /usr{,/lib,/sbin/cron} \
    /usr/share/dbus-1/system.d; do
	closed "$path"
done
expect 1001 "$(step 'own-id -u' PATH=/usr/sbin:/usr/bin)"
matches 'denied' "$(fails rename_unmounted /etc/systemd 2>&1)"
fails step 'sudo -n true'
step 'touch /usr/local/bin/tool; mkdir /usr/share/tool /usr/lib/jvm/tool'
