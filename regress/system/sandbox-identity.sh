#!/bin/bash
# The sandbox runs on gVisor. Inside, the caller keeps its identity and has
# sudo. Outside, none of the sandbox's processes is root.
. regress/harness/sandbox.sh

box <<'END'
	matches gVisor "$(dmesg)"
	expect '4242 4242 tester' "$(id -u) $(id -g) $(id -un)"
	expect '/tmp/work/repo tester' "$PWD $(stat -c %U .)"
	expect 'root /tmp/work' "$(stat -c %U /usr/bin/env) $HOME"
	touch ~/file
	expect '' "$(ls -l /bin/ 2>&1 >/dev/null)"

	fails touch /usr/new
	sudo -n mkdir /usr/new
	sudo chown "$USER" /usr/new
	touch /usr/new/mine
	expect '0 tester' "$(sudo sh -c 'echo $(id -u) $SUDO_USER')"
	expect daemon "$(sudo -u daemon id -un)"
	expect piped "$(echo piped | sudo tee /etc/piped)"
	exits 7 sudo sh -c 'exit 7'
	expect 'a--c' "$(B=b sudo A=a C=c sh -c 'echo $A-$B-$C')"
	expect 'b b' "$(B=b sudo -E printenv B) $(B=b sudo --preserve-env=B printenv B)"
	expect /root "$(sudo -i pwd)"
	sudo -v
	sudo useradd service
	expect service "$(sudo -u service id -un)"
	sudo sh -c 'touch /tmp/began; exec sleep 60' &
	await test -e /tmp/began
	kill $!
	exits 143 wait $!

	mkdir -p /tmp/deb/{DEBIAN,usr/share/tiny}
	printf '%s\n' Package:\ tiny Version:\ 1 Architecture:\ all \
	    Maintainer:\ none Description:\ none >/tmp/deb/DEBIAN/control
	dpkg-deb --root-owner-group -b /tmp/deb /tmp/tiny.deb
	sudo apt-get -qq -o Dir::Etc::SourceParts=- -o Dir::Etc::SourceList=/dev/null \
	    install /tmp/tiny.deb
	test -d /usr/share/tiny
END
[[ ! -e /usr/new && ! -e /etc/piped ]]

box_start <<<'echo ready; sleep 60'
expect $ACCOUNT_ID "$(pgrep -f '^(runsc|picket-sandbox )' |
    xargs -I{} awk '/^Uid:/ { print $2 "\n" $3 "\n" $4 }' /proc/{}/status | sort -u)"
expect "0 $ACCOUNT_ID 1" "$(xargs <"/proc/$(pgrep -f ^runsc-gofer)/uid_map")"
# Other processes of the same user cannot inspect the sandbox.
fails as_user ls "/proc/$(pgrep -f ^runsc-gofer)/root/"
kill "$(guard_pid)"
exits 143 guard_wait
clean
