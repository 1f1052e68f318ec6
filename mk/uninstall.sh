#!/bin/sh
# usage: uninstall.sh STAGE DESTDIR PREFIX UNITDIR
#
# Removes from DESTDIR what "make install" has put in STAGE.
set -eu

stage=$1 root=$2 prefix=$3 units=$4

find "$stage" -mindepth 1 -depth -printf '%y /%P\n' | while read -r type path; do
	if [ "$type" != d ]; then
		rm -fv "$root$path"
		continue
	fi
	case ${path#"$prefix"} in
	"$path" | '' | /bin | /include | /lib | /libexec | /share | /share/man)
		;; # the system's own, even when empty
	*) rmdir "$root$path" 2>/dev/null || : ;;
	esac
done

# Remove the links that "systemctl enable" made.
[ ! -d "$root/etc/systemd/system" ] ||
    find "$root/etc/systemd/system" -lname "$units/picket.service" -delete
