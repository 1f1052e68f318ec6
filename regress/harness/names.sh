# shellcheck shell=bash disable=SC2034
# For the tests of the name check. Source it in place of system.sh.
. regress/harness/system.sh

CLIENTS=(curl wget git openssl node python java go)

# Starts sink.py on ports 80 and 443, where web_start would listen.
sink_start() {
	far tee /proc/sys/net/ipv4/tcp_fastopen <<<3 >/dev/null
	serve sink.py
}

# streams CODE runs Python in the guard, with all of streams.py.
streams() {
	job py "from streams import *
$1" "${@:2}"
}

# root_streams runs the code as root in the cgroup of the job, to get the raw
# sockets that a container would have.
root_streams() {
	in_cgroup py "from streams import *
$1" "${@:2}"
}

# fetch CLIENT NAME PORT succeeds if the guarded client gets an HTTPS answer.
fetch() {
	local url=https://$2:$3/

	case $1 in
	curl) job curl -sS "$url" ;;
	wget) job wget -qO- -t 1 --ca-certificate "$SSL_CERT_FILE" "$url" ;;
	git) job git -c "http.sslCAInfo=$SSL_CERT_FILE" ls-remote "$url" ;;
	openssl)
		job openssl s_client -brief -connect "$2:$3" -verify_return_error
		;;
	node)
		job node -e 'https.get(process.argv[1], r => r.resume())' "$url"
		;;
	python)
		job py 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' \
		    "$url"
		;;
	java) job java -cp "$STAGE/regress" Fetch "$url" ;;
	go) job fetch-go "$url" ;;
	esac
}

# refused_as REASON DESTINATION asserts that the report shows the destination as
# blocked for that reason.
refused_as() {
	report "row(\"$2\"; \"blocked\").reason == \"$1\""
}

# Succeeds if no socket has anything left to send to port 443.
no_orphans() {
	[ -z "$(ss -Htn exclude time-wait exclude fin-wait-2 dport 443)" ]
}
