#!/bin/bash
# After a restart of either role, fwd can write the bindings and flowd cannot.
. regress/lab/guest/lab.sh

# Prints the VmFlags of a role's mapping of the bindings.
binding_flags() {
	sed -n '/memfd:bindings/,/^VmFlags:/s/^VmFlags://p' \
	    "/proc/$(role_pid "$1")/smaps"
}

# is_back ROLE OLD-PID: another process has the role, and has mapped them.
is_back() {
	local pid

	pid=$(role_pid "$1") && [ "$pid" != "$2" ] &&
		grep -sq memfd:bindings "/proc/$pid/maps"
}

boot
run_start
for role in flowd fwd flowd; do
	old=$(role_pid $role)
	kill -KILL "$old"
	await is_back $role "$old"
	matches ' wr .* mw ' "$(binding_flags fwd)"
	matches ' rd ' "$(binding_flags flowd)"
	lacks ' (wr|mw) ' "$(binding_flags flowd)"
done
