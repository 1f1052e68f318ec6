#!/bin/bash
# rootlesskit copies /etc entry by entry, and needs resolv.conf to stay a link.
# deadline: 120
. regress/lab/guest/lab.sh

copy='rootlesskit --copy-up=/etc --copy-up=/run getent hosts'

far_start
boot
run_start --allow allowed.test --upstream $UPSTREAM4
matches '^nameserver 127\.80\.' "$(step 'cat /etc/resolv.conf')"
fails step 'echo >>/etc/resolv.conf' 2>/dev/null
matches "$ALLOWED6" "$(step "$copy allowed.test")"
fails step "$copy other.test"
far_never other.test
