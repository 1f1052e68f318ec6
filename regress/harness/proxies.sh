# shellcheck shell=bash disable=SC2034
# For the tests of proxies. Source it in place of system.sh.
. regress/harness/names.sh

PROXY4=198.51.100.31
PROXY=proxy.corp.test:3128

far_listens() {
	[ -n "$(far ss -Hltn sport "$1")" ]
}

# Starts squid on port 3128, and with a password on 3129. Starts
# microsocks on 1080, and with the password "secret" on 1081.
proxies_start() {
	local dir=$STATE/squid port

	zone <<<"proxy.corp.test 60 A $PROXY4"
	install -d -o proxy "$dir"
	cat >"$dir/conf" <<-EOF
		http_port 3128
		http_port 3129
		dns_nameservers $UPSTREAM4
		visible_hostname proxy.corp.test
		auth_param basic program /bin/sed -u s/.*/OK/
		acl closed localport 3129
		acl known proxy_auth REQUIRED
		http_access deny closed !known
		http_access allow all
		cache deny all
		cache_mem 0
		pinger_enable off
		pid_filename none
		netdb_filename none
		access_log stdio:$dir/access
		cache_log $dir/log
	EOF
	far squid -f "$dir/conf" -N &>"$dir/output" &
	far microsocks -p 1080 &>/dev/null &
	far microsocks -p 1081 -u user -P secret &>/dev/null &
	for port in 3128 3129 1080 1081; do
		await far_listens $port
	done
}

# Asserts that neither a proxy's log nor a server's has the name.
never_asked() {
	lacks "$1" "$(cat "$STATE/squid/access" "$STATE/far.log")"
}

# proxied DESTINATION DECISION PORT PROXY asserts that the report has that.
proxied() {
	report "any(row(\"$1\"; \"$2\").activities[];
	    .port == $3 and .proxy == \"$4\")"
}
