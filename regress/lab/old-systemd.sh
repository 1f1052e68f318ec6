#!/bin/bash
# Without ExecSearchPath, which Ubuntu 22.04's systemd lacks, root's services
# still do not run programs that the job plants.
. regress/lab/guest/lab.sh

UNITS=$DISK/etc/systemd/system

# Prints the planted programs that root ran.
try_search() {
	guest systemctl start shell systemd-tmpfiles-clean
	guest sh -c 'cd /run; ls -d planted-*; rm -f planted-*' 2>/dev/null | xargs
}

# This hides Picket's drop-in of the same name.
install -D -m 644 /dev/null $UNITS/service.d/picket-search.conf
printf '%s\n' '[Service]' Type=oneshot 'ExecStart=/bin/sh -c arch' \
    >$UNITS/shell.service
boot
for name in arch systemd-tmpfiles; do
	step "printf '#!/bin/sh\n>/run/planted-$name\n' >/usr/local/bin/$name
	    chmod +x /usr/local/bin/$name"
done
expect 'planted-arch planted-systemd-tmpfiles' "$(try_search)"

# A failed start restores the old PATH.
environment=$(guest systemctl show-environment)
fails guest strace -o /dev/null -P .ready.json -e inject=renameat:error=EIO \
    picket run --user runner 2>/dev/null
expect "$environment" "$(guest systemctl show-environment)"

run_start
expect '' "$(guest systemctl show -P ExecSearchPath shell)"
expect '' "$(try_search)"
