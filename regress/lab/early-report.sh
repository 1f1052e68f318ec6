#!/bin/bash
# A report that auditd announces before the lockdown does not make the guard
# ready.
. regress/lab/guest/lab.sh

auditd=$DISK/usr/local/libexec/picket/picket-auditd
mv "$auditd" "$auditd.real"
install /dev/stdin "$auditd" <<'END'
#!/usr/bin/python3
import os, struct
MSG_READY, MSG_REPORT_WRITTEN = 0x103, 0x405
for kind in MSG_READY, MSG_REPORT_WRITTEN:
    os.write(3, struct.pack("Q", kind))
while os.read(3, 8192):
    pass
END
boot
refused 'auditd sent a message with a bad field'

mv "$auditd.real" "$auditd"
run_start
fails step 'sudo -n true'
