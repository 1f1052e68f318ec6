#!/bin/bash
# Connections from before the start go on and are listed, whether or not
# conntrack knew them; those to the upstream resolver do not.
. regress/lab/guest/lab.sh

# Succeeds if an echo comes back on that descriptor.
echoes() {
	local reply

	echo "$2" >&"$1" && read -r -t 10 -u "$1" reply && [ "$reply" = "$2" ]
}

query() {
	py 'import sys, wire
sys.stdout.buffer.write(wire.framed(wire.query(sys.argv[1])))' "$1"
}

check() {
	local tcp4 tcp6 udp dns tls

	exec {tcp4}<>"/dev/tcp/$OTHER4/7000" {tcp6}<>"/dev/tcp/$OTHER6/7000" \
	    {udp}<>"/dev/udp/$OTHER4/7001" {dns}<>"/dev/tcp/$UPSTREAM4/53" \
	    {tls}<>"/dev/tcp/$UPSTREAM4/853"
	echoes "$tcp4" before
	echoes "$tls" before
	query "early-$1.test" >&"$dns"
	far_got "dns tcp $UPSTREAM4 early-$1.test"

	run_start
	echoes "$tcp4" after
	echoes "$tcp6" after
	echo "datagram-$1" >&"$udp"
	far_got "udp $OTHER4 7001 datagram-$1"
	(echoes "$tls" after) 2>/dev/null && fail "DNS over TLS went on"
	(query "late-$1.test" >&"$dns") 2>/dev/null || :
	far_never "late-$1.test"
	blocked tcp $OTHER4 7000

	report ".machine.connections | map(sub(\" from port.*\"; \"\")) | sort ==
	    [\"tcp $OTHER4:7000\", \"tcp [$OTHER6]:7000\", \"udp $OTHER4:7001\"]"
	exec {tcp4}<&- {tcp6}<&- {udp}<&- {dns}<&- {tls}<&-
}

far_start
far socat TCP-LISTEN:853,fork PIPE &
boot
check tracked
power_off

# Without Docker's rules, nothing asks for conntrack.
for unit in docker.service docker.socket; do
	ln -s /dev/null $DISK/etc/systemd/system/$unit
done
boot
expect '' "$(nft list tables)"
check untracked
