#!/bin/sh
# usage: portable.sh BUILD...
#
# Fails if a program needs a library or a symbol that Ubuntu 22.04 lacks.
set -eu

LIBRARIES='ld-linux-.*|libc\.so\.6|libresolv\.so\.2|libmnl\.so\.0|libseccomp\.so\.2|libsystemd\.so\.0'
VERSIONS='GLIBC_2\.([0-9]|[12][0-9]|3[0-5])(\.[0-9]+)?|LIBMNL_1\.[012]|LIBSYSTEMD_2[0-4][0-9]'

status=0
for build; do
	for program in "$build"/bin/* "$build"/libexec/picket/picket-*; do
		needs=$(LC_ALL=C readelf --wide --dynamic --version-info "$program")
		lacking=$(echo "$needs" | sed -n -e 's/.*(NEEDED).*\[\(.*\)\]/\1/p' \
		    -e 's/.* Name: \([^ ]*\) .*/\1/p' |
			grep -vxE "$LIBRARIES|$VERSIONS" | xargs)
		[ -n "$lacking" ] || continue
		echo "$program needs $lacking, which Ubuntu 22.04 may lack." >&2
		status=1
	done
done
[ $status -eq 0 ] ||
    echo "Build on Debian 12, or see mk/dist.mk and mk/dist/syscalls.c." >&2
exit $status
