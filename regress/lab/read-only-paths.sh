#!/bin/bash
# The job cannot leave code or rules where root's daemons would load them, and
# can still install its tools.
. regress/lab/guest/lab.sh

OPEN=(/usr/share/{dbus-1/system-services,dbus-1/system.d,polkit-1/rules.d}
	/usr/share/{polkit-1/actions,perl5} /etc/cron.d /etc/systemd/system/a.d
	/usr/local/lib/systemd/system /usr/local/share/dbus-1/system-services)

# The program that the job plants under this name creates a file if root runs
# it.
plant() {
	step "printf '#!/bin/sh\ntouch /run/planted-$1\n' >/usr/local/bin/$1
	    chmod +x /usr/local/bin/$1"
}

# Runs a command as cron would run a line of /etc/crontab.
from_cron() {
	guest nsenter -m -t "$(guest systemctl show -P MainPID cron)" \
	    env "$(grep ^PATH= $DISK/etc/crontab)" sh -c "$1"
}

planted() {
	guest sh -c 'cd /run; ls -d planted-*; rm -f planted-*' 2>/dev/null | xargs
}

try_search() {
	from_cron 'run-parts --version'
	guest systemctl start bare
}

mkdir -m 777 $DISK/usr/share/{dotnet,unheard-of} $DISK/opt/vendor
install -m 777 /dev/null $DISK/usr/share/az_1.0.zip
install -m 777 /dev/null $DISK/usr/share/rules
ln -s rules $DISK/usr/share/link
chown -h 1001 $DISK/usr/share/{link,unheard-of}
mkdir -p $DISK/etc/systemd/system/a.d
chmod -R a+w $DISK/usr/local/lib/systemd
chmod 777 $DISK/usr/local/{lib,share}
printf '%s\n' '[Service]' 'ExecStart=/usr/bin/true' >$DISK/opt/vendor/v.service
chmod 666 $DISK/opt/vendor/v.service
ln -s vendor/ $DISK/opt/current
ln -s /opt/current/v.service $DISK/etc/systemd/system
printf '%s\n' '[Service]' Type=oneshot 'ExecStart=nproc' \
    'ExecStart=/bin/sh -c arch' >$DISK/etc/systemd/system/bare.service
boot
guest setfacl -m u:runner:rwx /etc/cron.d
guest install -d -o runner -m 555 /etc/systemd/system/a.d

step 'chmod u+w /etc/systemd/system/a.d'
for folder in "${OPEN[@]}"; do
	step "mkdir -p $folder && touch $folder/new && rm $folder/new"
done
step 'chmod u-w /etc/systemd/system/a.d; echo >>/opt/vendor/v.service
    rm -r /usr/local/share/dbus-1'
for name in run-parts nproc arch; do
	plant $name
done
try_search
expect 'planted-arch planted-nproc planted-run-parts' "$(planted)"

run_start
fails step 'chmod u+w /etc/systemd/system/a.d'
for folder in "${OPEN[@]}"; do
	fails step "mkdir -p $folder && touch $folder/new"
done
for path in /usr/share/dbus-1 /usr/local/{lib/systemd,share/dbus-1,bin/picket} \
    /opt/vendor{,/v.service} /opt/current; do
	fails step "mv -T $path $path.old"
done
fails step 'echo >>/opt/vendor/v.service'
step 'grep -q ExecStart /etc/systemd/system/v.service'
try_search
expect '' "$(planted)"

# The job cannot get under the read-only mounts from a namespace of its own.
step 'unshare -rm true'
fails step 'unshare -rm sh -c "umount /usr/share/perl5 || mount -o remount,bind,rw \
    /usr/share/perl5 || mount --bind /usr /mnt
    touch /usr/share/perl5/x || touch /mnt/share/perl5/x"'

# A new name in /usr/share is the job's, unless root's programs would read it.
step 'cd /usr/share; mkdir -p az_2.0/Az new-tool; touch az_2.0.zip new-tool/file
    rm az_1.0.zip az_2.0.zip; mv new-tool other-tool; rm -r other-tool'
for name in udev p11-kit python containers apt dpkg pam-configs ca-certificates \
    apport bash-completion perl systemd unheard-of; do
	fails step "mkdir -p /usr/share/$name/new"
	fails step "mv -T /usr/share/$name /usr/share/$name.old"
done
fails step 'rmdir /usr/share/udev'
fails step 'echo >>/usr/share/rules'
fails step 'rm /usr/share/link'

step 'for folder in /opt/{tool,vendor,hostedtoolcache} /usr/share/dotnet \
    /usr/local/{lib/node_modules,lib/tool,share/tool} /usr/lib/jvm; do
	mkdir -p $folder/1.0
done
cp /usr/bin/echo /usr/local/bin/git
[ "$(git newer)" = newer ]'
report '.result == "healthy"'

rename_unmounted /usr/local/lib/tool
for path in /usr/local/lib/systemd /usr/share/{dbus-1,unheard-of}; do
	matches 'not permitted' "$(fails rename_unmounted "$path" 2>&1)"
done
