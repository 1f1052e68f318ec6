# shellcheck shell=bash disable=SC2034
# The names that nsd serves, the policy, and the far host's TCP server.

# This port has no name check, which names.sh measures.
PORT=7000
SERVER=198.51.100.10
UNLISTED=198.51.100.20

# Each end of a transfer gets a CPU of its own, because the scheduler's
# placement changes the rate more than any guard does.
cpus=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
SERVER_END=(taskset -c "${cpus%%[-,]*}")
CLIENT_END=(taskset -c "${cpus##*[-,]}")

addresses_used=0

# names GROUP COUNT EACH makes COUNT names under GROUP.test, each with EACH
# addresses of its own, and lists them in GROUP.names for bench-load.
names() {
	awk -v group="$1" -v count="$2" -v each="$3" -v at=$addresses_used '
	BEGIN {
		for (i = 0; i < count; i++) {
			printf "n%04d.%s.test", i, group
			for (j = 0; j < each; j++) {
				printf " 198.18.%d.%d", at / 254, at % 254 + 1
				at++
			}
			print ""
		}
	}' >"$1.names"
	addresses_used=$((addresses_used + $2 * $3))
	publish "$1"
}

# These names lie outside nsd's zone, so that the direct contender is refused too.
refused_names() {
	seq -f n%04g.unlisted.example "$1" >refused.names
}

# The TTL is Picket's longest, so that nothing expires during a turn.
publish() {
	awk '{ for (i = 2; i <= NF; i++) print $1 ". 300 A " $i }' "$1.names" \
	    >>"$STATE/records"
}

# allow_exact GROUP lists each of its names.
allow_exact() {
	local name

	while read -r name _; do
		echo "$name:$PORT" >>allowlist
		dnsmasq_allow "$name"
	done <"$1.names"
}

# allow_wildcard GROUP... lists *.GROUP.test.
allow_wildcard() {
	local group

	for group; do
		echo "*.$group.test:$PORT" >>allowlist
		dnsmasq_allow "$group.test"
	done
}

# Lists about as many names as a build looks up.
allow_typical() {
	names exact 16 4
	names wild 8 4
	refused_names 8
	allow_exact exact
	allow_wildcard wild
}

look_up() {
	local group

	for group; do
		inside bench-load latency "$group.names" 1 >/dev/null
	done
}

far_listens() {
	[ -n "$(far ss -Hltn sport $PORT)" ]
}

# far_nginx DIRECTIVES starts nginx with that one server, which listens on PORT.
far_nginx() {
	cat >nginx.conf <<-EOF
		pid $STATE/nginx.pid;
		events { worker_connections 4096; }
		http {
		  access_log off;
		  $(printf "%s_temp_path $STATE; " client_body fastcgi proxy scgi uwsgi)
		  large_client_header_buffers 4 32k;
		  server { $1 }
		}
	EOF
	far nginx -e "$STATE/nginx.log" -c "$WORK/nginx.conf"
	await far_listens
}

serve_tcp() {
	echo "server.test $SERVER" >server.names
	publish server
	allow_exact server
	far "${SERVER_END[@]}" bench-load serve 0.0.0.0 $PORT &
	await far_listens
}

# Looks the server up, which grants it. Then checks that the guard is in force:
# the same server must be unreachable at another address.
reach_server() {
	local error

	look_up server
	[ "$CONTENDER" != direct ] || return 0
	! error=$(inside bench-load connects $UNLISTED $PORT 2>&1) ||
	    fail "$CONTENDER let the client reach $UNLISTED"
	matches 'refused|not permitted|denied|No route' "$error"
}

# Runs a command with conntrack and NAT on for everyone, as Docker leaves them.
beside_docker() {
	nft 'add table ip docker
	    add chain ip docker out { type nat hook postrouting priority 100; }
	    add rule ip docker out ip saddr 198.19.0.0/16 masquerade'
	"$@"
	nft delete table ip docker
}
