#!/bin/bash
# Picket starts only if the job has no root process, and the programs that
# Picket runs behave. It lists the other resources of root that the job can
# reach.
# deadline: 120
. regress/lab/guest/lab.sh

# fake_visudo SCRIPT puts it in place, as root could.
fake_visudo() {
	cc -o $DISK/usr/sbin/visudo -x c - <<-EOF
		#include <stdlib.h>
		int main(void) { return system("$1") != 0; }
	EOF
}

root_sleeps() {
	guest pgrep -u 0 -xf "sleep $1" >/dev/null
}

boot

step 'sudo -n NAME=picket sleep 1001' &
await root_sleeps 1001
refused 'the job already has a root process, sleep \(PID [0-9]+\)'
guest kill "$(guest pgrep -xf 'sleep 1001')"
wait $! || :

# An orphaned process is recognised by its RUNNER_TRACKING_ID.
step 'sudo -n sleep 1002 &' RUNNER_TRACKING_ID=github_1
await root_sleeps 1002
refused 'the job already has a root process, sleep'
guest kill "$(guest pgrep -xf 'sleep 1002')"
await not root_sleeps 1002

cp -p $DISK/usr/sbin/visudo "$WORK"
fake_visudo 'env >/run/environment; cat >/run/input; yes'
refused 'visudo printed more than 64 KiB'
expect 'LC_ALL PATH PWD' "$(cut -d= -f1 $GUEST/run/environment | sort | xargs)"
test ! -s $GUEST/run/input
fake_visudo 'touch /usr/bin/sudo'
refused '/usr/bin/sudo changed while Picket was starting'
fake_visudo 'sleep 1003'
refused 'visudo took too long'
not root_sleeps 1003
cp -p "$WORK/visudo" $DISK/usr/sbin

for setting in PrivateTmp NoNewPrivileges; do
	fails guest systemd-run -q --wait --pipe -p $setting=yes \
	    picket run --user runner 2>"$WORK/error"
	matches "without $setting" "$(<"$WORK/error")"
done

daemon many 'all = [socket.socket(socket.AF_UNIX) for _ in range(300)]
for s in all: s.bind(""); s.listen()'
refused "more than 256 of root's Unix sockets"
guest systemctl stop many

daemon few 'tcp = socket.create_server(("::", 2222), family=socket.AF_INET6)
all = {name: socket.socket(socket.AF_UNIX)
       for name in ("/run/open", "/run/shut", "\0abstract")}
for name, s in all.items(): s.bind(name); s.listen()
os.chmod("/run/open", 0o666)'
step 'printf "#!/bin/sh\ntouch /run/planted\n" >/usr/local/bin/visudo
    chmod +x /usr/local/bin/visudo'

# The launch itself is a root process of the job's, and no reason to refuse.
step 'sudo -n systemd-run -q --service-type=notify picket run --user runner \
    --id lab' RUNNER_TRACKING_ID=github_1
ln -sf $GUEST/run/picket/lab/report.json "$WORK/$GUARD.json"
test ! -e $GUEST/run/planted
report '.machine.root_processes | length == 2 and
    any(test("^sleep \\(PID [0-9]+\\) under hosted-compute"))'
report '.machine.root_listeners | index("tcp://[::]:2222")'
report '.machine.root_sockets | index("/run/open") and index("@abstract") and
    index("/run/dbus/system_bus_socket") and
    (index("/run/shut") or index("/run/docker.sock") | not)'

# A launching process that exits during the check does not stop the start.
power_off
boot
step 'sudo -n systemd-run -q picket run --user runner --id lab'
await test -e $GUEST/run/picket/lab/ready.json

# The start also succeeds when Picket runs in the step itself.
power_off
boot
step 'sudo -n picket run --user runner --id lab' >/dev/null 2>&1 &
await test -e $GUEST/run/picket/lab/ready.json
fails step 'sudo -n true'
