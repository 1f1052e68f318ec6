#!/bin/bash
# --protect keeps a path leading to the same content, and restricts nothing
# else.
. regress/lab/guest/lab.sh

far_start
boot
step 'mkdir -p work/a/b work/space tools.1/bin; ln -s tools.1 tools
    echo post >work/a/b/post; echo node >tools/bin/node'
PROTECT=(--protect /home/runner/work/a/b --protect /home/runner/tools/bin/node)

refused 'cannot protect /home/runner/gone' "${PROTECT[@]}" \
    --protect /home/runner/gone
exits 2 picket render-plan --protect relative

run_start "${PROTECT[@]}"
for file in work/a/b/{post,new} tools/bin/node; do
	matches Read-only "$(step "echo changed >$file" 2>&1 || :)"
done
for name in work work/a work/a/b tools tools.1 tools.1/bin tools.1/bin/node; do
	matches busy "$(step "mv -T $name $name.old" 2>&1 || :)"
done
fails step 'rm tools'
fails step 'ln tools/bin/node tools/bin/other'
expect 'post node' "$(step 'cat work/a/b/post tools/bin/node' | xargs)"

# The parent folders are still writable, and on one file system.
step 'touch file work/a/beside; ln file work/space/link; mv work/space work/new'
step 'df >/dev/null'
report '.result == "healthy"'

# The job keeps its home. So a rename from a user namespace is only reported.
step 'test -O ~ -a -O work && chmod 700 ~'
rename_unmounted /home/runner/tools.1
reported '.warnings.critical_codes | index("lockdown_drift")'

guest umount /run/picket-held/0
reported 'any(.findings[]; .code == "lockdown_drift" and
    (.detail | startswith("/run/picket-held/0 ")))'
