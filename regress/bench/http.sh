#!/bin/bash
# What short connections cost: plain HTTP to nginx, beside a proxy that checks
# the same name, and TCP over loopback.
. regress/bench/lib/bench.sh

row rate 'Short HTTP connections to nginx (1,000/s)' picket/direct
row rate-floor 'The same, with conntrack and NAT alone'
row heads '2,000 requests with 20 KB heads at once (ms)' picket/direct
row heads-floor 'The same, with those and without offload'
row loopback 'Loopback connections (1,000/s)' picket/direct
row loopback-floor 'The same, with those and a rule not to track'

ulimit -n 16384
PORT=80
echo "server.test $SERVER" >server.names
publish server
allow_exact server

cat >haproxy.cfg <<EOF
global
  maxconn 4000
  tune.bufsize 32768
defaults
  mode tcp
  timeout connect 10s
  timeout client 30s
  timeout server 30s
listen names
  bind 127.0.0.1:80
  tcp-request inspect-delay 10s
  tcp-request content reject unless { req.hdr(host) -i server.test }
  server far $SERVER:80
EOF

far_nginx 'listen 80 backlog=4096; return 200 hello;'

# http MEASURE [NAME]
http() {
	local address=$SERVER

	[ "$CONTENDER" != haproxy ] || address=127.0.0.1
	inside bench-load "$1" $address "${2:-server.test}"
}

loopback_port=9000

# Measures what any firewall costs that redirects DNS, and that checks a copy of
# each head which its sender cannot change.
measure_floors() {
	sample rate-floor http http
	ip link set near0 gso_max_segs 1
	sample heads-floor http heads
	ip link set near0 gso_max_segs 65535
	nft 'add chain ip docker raw { type filter hook output priority raw; }
	    add rule ip docker raw oif lo notrack'
	sample loopback-floor inside bench-load loopback 127.0.0.1 $((loopback_port++))
}

measure() {
	# The proxy takes dnsmasq's turn.
	[ "$CONTENDER" != dnsmasq ] || CONTENDER=haproxy
	[ "$CONTENDER" != haproxy ] || haproxy -D -f haproxy.cfg -p haproxy.pid
	contender_start
	look_up server
	sample heads http heads
	sample rate http http
	[ "$CONTENDER" = direct ] || fails http http other.test 2>/dev/null
	if [ "$CONTENDER" = haproxy ]; then
		kill "$(<haproxy.pid)"
		await not listening tcp 80
	else
		sample loopback inside bench-load loopback 127.0.0.1 $((loopback_port++))
	fi
	[ "$CONTENDER" != direct ] || beside_docker measure_floors
	contender_stop
}

# Neither end keeps closed connections, so no turn is slowed by the one before.
echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets
far tee /proc/sys/net/ipv4/tcp_max_tw_buckets <<<0 >/dev/null
rounds measure
