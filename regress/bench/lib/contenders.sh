# shellcheck shell=bash
# What is compared. CONTENDER is picket, dnsmasq, or direct for no guard.

PICKET_OPTIONS=(--allowlist allowlist --wildcard-budget 4096)
DNSMASQ_RULESET=(nft -f dnsmasq.nft)
# It goes into the background once it listens.
DNSMASQ_DAEMON=(dnsmasq --conf-file=dnsmasq.conf)

# With no default server, dnsmasq refuses the names that are not listed.
dnsmasq_configure() {
	cat >dnsmasq.conf <<-EOF
		listen-address=127.0.0.1
		bind-interfaces
		no-resolv
		no-poll
		no-hosts
		cache-size=10000
		dns-forward-max=1024
		user=nobody
		pid-file=$STATE/dnsmasq.pid
		log-facility=$STATE/dnsmasq.log
	EOF
	cat >dnsmasq.nft <<-EOF
		table inet dnsmasq {
		  set grants4 { type ipv4_addr; timeout 330s; }
		  set grants6 { type ipv6_addr; timeout 330s; }
		  chain output {
		    type filter hook output priority filter; policy drop;
		    ct state established,related accept
		    oif lo accept
		    ip daddr @grants4 tcp dport $PORT accept
		    ip6 daddr @grants6 tcp dport $PORT accept
		    meta skuid nobody ip daddr $NSD4 th dport 53 accept
		    meta l4proto tcp reject with tcp reset
		    reject
		  }
		}
	EOF
}

dnsmasq_allow() {
	cat >>dnsmasq.conf <<-EOF
		server=/$1/$NSD4
		nftset=/$1/4#inet#dnsmasq#grants4,6#inet#dnsmasq#grants6
	EOF
}

dnsmasq_stop() {
	local pid

	pid=$(<"$STATE/dnsmasq.pid")
	kill "$pid"
	await not alive "$pid"
	nft delete table inet dnsmasq
}

# Starts the contender afresh, with nothing cached or granted.
contender_start() {
	case $CONTENDER in
	picket)
		guard_start "${PICKET_OPTIONS[@]}"
		;;
	dnsmasq)
		"${DNSMASQ_RULESET[@]}"
		"${DNSMASQ_DAEMON[@]}"
		echo "nameserver 127.0.0.1" >/etc/resolv.conf
		;;
	esac
	# A job's first look-up comes a moment after its guard has started.
	sleep 0.2
}

contender_stop() {
	case $CONTENDER in
	picket) guard_stop ;;
	dnsmasq) dnsmasq_stop ;;
	esac
	echo "nameserver $NSD4" >/etc/resolv.conf
}

# inside COMMAND... runs it as the job, under the contender.
inside() {
	case $CONTENDER in
	picket) job "$@" ;;
	*) as_user "$@" ;;
	esac
}

# contender_proc FILE prints /proc/PID/FILE for each of its processes.
contender_proc() {
	local pids pid

	pids=$(pgrep "^$CONTENDER")
	for pid in $pids; do
		cat "/proc/$pid/$1"
	done
}

# expect_grants COUNT asserts that the kernel holds that many.
expect_grants() {
	local table

	[ "$CONTENDER" != direct ] || return 0
	table=$(nft list tables | sed -n 's/^table inet //p')
	expect "$1" "$(nft list set inet "$table" grants4 | grep -o expires | wc -l)"
}
