#!/bin/bash
# A dead role is critical and comes back, with its budgets and counts as they
# were. Nothing that happens to Picket opens the firewall.
. regress/lab/guest/lab.sh

is_new() {
	local now

	now=$(role_pid "$1") && [ "$now" != "$2" ]
}

# replace ROLE SIGNAL
replace() {
	local old

	old=$(role_pid "$1")
	kill "-$2" "$old"
	await is_new "$1" "$old"
}

answers() {
	[ "$(job rcode "$1")" = NOERROR ]
}

far_start
zone <<EOF
one.wild.test 60 A $ALLOWED4
two.wild.test 60 A $OTHER4
EOF
boot
run_start --allow '*.wild.test:7000' --wildcard-budget 1
reaches tcp one.wild.test 7000
expect REFUSED "$(job rcode first.test)"
reported 'row("first.test"; "blocked") and .result != "critical"'

for role in dnsd resolver fwd auditd; do
	replace $role KILL
	reported "any(.findings[]; .code == \"${role}_died\")"
	await answers one.wild.test
	expect REFUSED "$(job rcode two.wild.test)"
	reaches tcp one.wild.test 7000
	blocked tcp $OTHER4 7000
done
report '.result == "critical" and row("first.test"; "blocked").count == 1 and
    .controls.network == "verified" and .omissions.dns_evidence_missing'

# Only the socket that owns the table can change it, so borrow that.
py 'import ctypes, os, socket, struct, sys
libc = ctypes.CDLL(None)
monitor = os.pidfd_open(int(sys.argv[1]))
def message(kind, family, resource, body=b""):
    return struct.pack("=IHHIIBB", 20 + len(body), kind, 1, 0, 0, family, 0) \
        + struct.pack("!H", resource) + body
# Deletes every rule of the table "picket".
flush = message(16, 0, 10) + message(10 << 8 | 8, 1, 0,
    struct.pack("=HH8s", 11, 1, b"picket")) + message(17, 0, 10)
for fd in range(3, 64):
    try:
        s = socket.socket(fileno=libc.syscall(438, monitor, fd, 0))
    except (OSError, ValueError):
        continue
    if (s.family, s.proto) == (socket.AF_NETLINK, 12):
        s.send(flush)
        break' "$(role_pid monitor)"
reported '.controls.network == "critical_drift"'
blocked tcp $OTHER4 7000
reaches tcp one.wild.test 7000

# A stopped role is treated as dead. After the fourth death it is not restarted.
replace dnsd STOP
replace dnsd KILL
kill -KILL "$(role_pid dnsd)"
reported '[.findings[] | select(.code == "dnsd_died").count] | add == 4'
exits 1 role_pid dnsd
blocked tcp $OTHER4 7000

monitor=$(role_pid monitor)
kill "$monitor"
await not alive "$monitor"
report 'any(.findings[]; .code == "guard_stopped")'
exits 1 role_pid '[a-z]+'
blocked tcp $OTHER4 7000
fails step 'sudo -n true' 2>/dev/null
