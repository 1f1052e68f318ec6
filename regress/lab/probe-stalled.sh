#!/bin/bash
# A probe that pauses, as when it is swapped out, is a warning, and it still
# finds what changed meanwhile. One that hangs is critical, even on an idle
# machine.
# deadline: 260
. regress/lab/guest/lab.sh

boot
run_start
reported '.updated - .started > 6000 and .result == "healthy"'
freeze "$(role_pid probe)"
PATIENCE=60 reported 'any(.findings[]; .code == "probe_stalled")'
report '.result == "warning" and .controls.resident_health == "healthy"'
guest mount -t tmpfs tmpfs /mnt
thaw
reported '.warnings.critical_codes == ["mount_drift"]'

freeze "$(role_pid probe)"
PATIENCE=160 reported '.warnings.critical_codes | index("probe_stalled")'
thaw
