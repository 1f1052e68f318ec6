# shellcheck shell=bash
# Small clients. They work in a test, and through "job" inside the guard.

# say tcp|udp HOST PORT [TEXT] succeeds if the text comes back.
say() (
	text=${4:-hello}
	exec 3<>"/dev/$1/$2/$3" || exit
	echo "$text" >&3 || exit
	[ "$(timeout 15 dd bs=4096 count=1 status=none <&3)" = "$text" ]
)

# ask [DIG-OPTION...] NAME [TYPE] prints the full output of dig.
ask() {
	dig +tries=1 +time=20 +nocookie "$@"
}

# rcode takes the arguments of ask, and prints only the response code.
rcode() {
	ask "$@" | sed -n 's/.*status: \([A-Z]*\),.*/\1/p'
}

# lookup prints only the data of the answer, sorted, on one line.
lookup() {
	ask +short "$@" | sort -V | paste -sd ' '
}

# ttl prints only the longest TTL in the answer.
ttl() {
	ask +noall +answer "$@" | awk '{ print $2 }' | sort -n | tail -n 1
}

# py CODE [ARGUMENT...] runs Python, with wire.py at hand.
py() {
	PYTHONPATH=$HARNESS python3 -BS -c "$@"
}
