#!/bin/bash
# A job on an image whose /etc and /usr belong to the runner is guarded as
# usual, and stays green.
# deadline: 120
. regress/lab/action/lib.sh

chown 1001:1001 $DISK/etc $DISK/usr{,/bin,/lib,/local,/local/lib,/share}
chown -hR 1001:1001 $DISK/etc/{systemd,profile.d} $DISK/usr/lib/systemd
github_start
boot
workflow_start <<'EOF'
steps:
  - uses: owner/picket@v1
  - run: mkdir /usr/share/az_1.0 && touch /usr/local/bin/tool ~/file
  - run: serve-steps
EOF
expect 'root root' "$(step 'stat -c %U /etc /usr' | xargs)"
fails step 'sudo -n true'
fails step 'touch /etc/profile.d/new.sh'
fails step 'touch /etc/ld.so.preload'
fails rename_unmounted /etc/systemd
workflow_end
record '.result == "healthy" and .controls.sudo == "disabled_verified"'
