#!/bin/bash
# The sandbox's sudo runs a command only where sudo(8) would, and as the same
# user. It refuses the options that it lacks.
. regress/harness/sandbox.sh

box --network none <<'END'
	for list in -l -ll -nl --list '-k -l' '-l -u daemon' '-l -U tester'; do
		expect '/usr/bin/touch /tmp/ran' "$(sudo $list touch /tmp/ran)"
	done
	matches 'NOPASSWD: ALL' "$(sudo -l)"
	exits 1 sudo -l no-such-command
	for wrong in -v -K -V -h -e -b -P '-l -s' '-i -s' '-i -E' '-U tester' \
	    '-u #x' '-u #' '-g #x' '-u daemon -u root' '-T 1' '-R /'; do
		exits 1 sudo $wrong touch /tmp/ran 2>/dev/null
	done
	for alone in -v -k -K -V --help; do
		sudo $alone >/dev/null
	done
	[[ ! -e /tmp/ran ]]
	sudo -k -n -S -p prompt touch /tmp/ran
	[[ -e /tmp/ran ]]

	expect 'tester daemon' "$(sudo -g daemon sh -c 'echo $(id -un) $(id -gn)')"
	expect daemon "$(sudo A=a -u '#1' id -un)"
	expect "$HOME /root" "$(sudo -E printenv HOME) $(sudo -EH printenv HOME)"
	expect ab "$(A=a B=b sudo --preserve-env=A --preserve-env=B sh -c 'echo $A$B')"
	expect '/root a  b;' "$(sudo -i echo '$HOME' 'a  b;')"
	expect /bin/dash "$(SHELL=/bin/dash sudo -s echo '$0')"
	expect /usr "$(sudo -D /usr pwd)"
	cp /bin/echo /tmp/a=b
	expect word "$(sudo /tmp/a=b word)"
END
