#!/bin/bash
# What the name check costs, beside a proxy that does the same job.
. regress/bench/lib/bench.sh

row handshake 'Full TLS handshake (ms)' picket/direct
row added 'Added to a TLS handshake (ms)' picket/haproxy
row bulk 'Bulk transfer on port 443 (Gbit/s)' picket/direct
row parallel 'Of 1,000 TLS connections at once, finished'

cat >haproxy.cfg <<EOF
global
  maxconn 2000
defaults
  mode tcp
  timeout connect 10s
  timeout client 30s
  timeout server 30s
listen names
  bind 127.0.0.1:443
  tcp-request inspect-delay 10s
  tcp-request content accept if { req.ssl_sni -i server.test }
  tcp-request content reject if { req.ssl_hello_type 1 }
  server far $SERVER:443
EOF

# tls MEASURE [NAME]
tls() {
	local address=$SERVER end=()

	[ "$CONTENDER" != haproxy ] || address=127.0.0.1
	[ "$1" != bulk ] || end=("${CLIENT_END[@]}")
	inside "${end[@]}" bench-tls "$1" $address "${2:-server.test}"
}

ulimit -n 8192
PORT=443
echo "server.test $SERVER" >server.names
publish server
allow_exact server
nsd_start test <"$STATE/records"
certify server.test
install -m 644 "$STATE"/{cert,key}.pem .

# The proxy takes dnsmasq's turn, and "added" needs the direct one.
guards=()
for CONTENDER in "${CONTENDERS[@]}"; do
	case $CONTENDER in
	picket) guards+=(picket) ;;
	dnsmasq) guards+=(haproxy) ;;
	esac
done

# turn CONTENDER FUNCTION. Picket's hooks would slow the others, so each runs
# only in its own turn.
turn() {
	CONTENDER=$1
	nsenter --net=/run/netns/far bench-tls serve $SERVER server.test &
	server=$!
	await far_listens
	[ "$1" != haproxy ] || haproxy -D -f haproxy.cfg -p haproxy.pid
	contender_start
	look_up server
	"$2"
	# Last, since the server goes on waiting for this hello.
	[ "$1" = direct ] || fails tls handshake other.test 2>/dev/null
	contender_stop
	[ "$1" != haproxy ] || kill "$(<haproxy.pid)"
	kill "$server"
	await not far_listens
}

handshake() {
	sample handshake tls handshake
	if [ "$CONTENDER" = direct ]; then
		base=$FIGURE
	else
		sample added calculate "($FIGURE > $base ? $FIGURE - $base : 0)"
	fi
}

load() {
	taskset -pc "${SERVER_END[-1]}" "$server" >/dev/null
	sample bulk tls bulk
	sample parallel tls parallel
}

# turns COUNT FUNCTION
turns() {
	local round i

	for ((round = 0; round < $1; round++)); do
		turn direct "$2"
		for ((i = 0; i < ${#guards[@]}; i++)); do
			turn "${guards[(round + i) % ${#guards[@]}]}" "$2"
		done
	done
}

# The difference is small beside the machine's drift, so these turns are short.
turns $((4 * ROUNDS)) handshake
turns "$ROUNDS" load
