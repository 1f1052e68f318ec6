#!/bin/bash
# A probe that does not answer a request causes a finding.
# deadline: 90
. regress/harness/system.sh

far_start
guard_start
await role_pid probe >/dev/null
freeze "$(role_pid probe)"
expect REFUSED "$(job rcode other.test)"
PATIENCE=60 await grep -q 'probe has not answered' "$STATE/guard.log"
thaw
guard_stop
report '.result != "critical" and any(.findings[]; .code == "probe_stalled")'
