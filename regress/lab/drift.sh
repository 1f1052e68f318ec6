#!/bin/bash
# A change that root makes after the start becomes a finding, which never
# clears. The routine activity of a machine is not drift.
# deadline: 120
. regress/lab/guest/lab.sh

# found CODE CRITICAL PATTERN waits for such a finding.
found() {
	reported "any(.findings[]; .code == \"$1\" and
	    (.severity == \"critical\") == $2 and (.detail | test(\"$3\")))"
}

# await_probe PORT opens a listener and waits for its finding, which shows that
# the probe has seen all earlier changes.
await_probe() {
	daemon "listener-$1" "kept = socket.create_server(('127.0.0.1', $1))"
	reported "any(.findings[]; .detail | test(\":$1 \"))"
}

boot
run_start
guest runuser -u runner -- true
guest systemctl start user@1001
guest systemctl restart systemd-journald
step 'hostnamectl && cp /usr/bin/true /usr/local/bin && mkdir /opt/tool' >/dev/null
step 'python3 -m http.server -b 127.0.0.1 8000 &>/dev/null &
    until curl -so /dev/null 127.0.0.1:8000; do sleep 0.05; done'
guest touch /etc/sudoers.d/README

# A sandbox has a cgroup of this name, and may listen as root.
guest mkdir -p /sys/fs/cgroup/picket-0123456789ab/inner
guest sh -c 'echo $$ >/sys/fs/cgroup/picket-0123456789ab/inner/cgroup.procs
    busybox httpd -p 8001'

await_probe 2001
report '[.findings[].detail] == ["tcp://127.0.0.1:2001 was opened"] and
    .result == "critical" and .controls.sudo == "disabled_verified"'

# The baseline outlives the probe.
kill -KILL "$(role_pid probe)"
found probe_died true ''
guest sh -ec 'echo "runner ALL=NOPASSWD: ALL" >/etc/sudoers.d/late
    echo >>/etc/sudoers.d/README
    umount /etc/sudoers.d/runner
    systemctl unmask --runtime docker.socket docker containerd
    systemctl start docker
    cp /usr/sbin/visudo /root; mv /root/visudo /usr/sbin
    touch /usr/local/libexec/picket/picket-sandbox
    mount -t tmpfs tmpfs /mnt
    mount -o remount,bind,rw /usr/share/perl5
    rm /run/systemd/system/service.d/picket-search.conf'
found sudo_drift true '^/etc/sudoers.d changed'
found sudo_drift true '^/etc/sudoers.d/README changed'
found sudo_drift true '^/etc/sudoers.d/runner was unmounted'
found container_drift true 'docker.service changed'
found container_drift true '^/run/docker.sock changed'
found executable_drift true '^/usr/sbin/visudo'
found executable_drift true '/picket-sandbox changed'
found mount_drift true '^/mnt was mounted'
found lockdown_drift true '^/usr/share/perl5 was'
found lockdown_drift true 'picket-search.conf'

guest sh -c 'rm /etc/sudoers.d/late; umount /mnt; systemctl stop listener-2001'
await_probe 2002
found mount_drift true '^/mnt was mounted'
report '.result == "critical" and (.controls | .sudo == "critical_drift" and
    .containers == "critical_drift" and .resident_health == "critical")'

# A job that is allowed to keep root access may use it.
power_off
boot
import_box
run_start --sudo-policy unsafe_preserve --container-policy unsafe_preserve
report '.controls.readiness == "ready_degraded" and .result == "warning"'
step 'docker run -d -p 8002:80 box sleep 1000
    sudo -n mount -t tmpfs tmpfs /mnt
    sudo -n touch /usr/share/perl5/new /usr/bin/sudo
    echo "nobody ALL=ALL" | sudo -n tee /etc/sudoers.d/late'
found sudo_drift false '^/etc/sudoers.d changed'
found new_container false moby
found new_root_listener false ':8002 '
found mount_drift false '^/mnt'
found executable_drift false '^/usr/bin/sudo'
report '.result == "warning" and .controls.resident_health == "healthy"'

# The report is written again even when nothing has changed.
reported ".updated > $(jq .updated "$WORK/$GUARD.json")"

# Evidence that cannot be written is itself a finding.
guest mount -o remount,size=32m /run
fails guest sh -c 'cat /dev/zero >/run/filler'
await grep -q 'critical: .*No space' $DISK/var/log/picket-lab.log
guest rm /run/filler
found evidence_write_failed true ''
