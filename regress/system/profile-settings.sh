#!/bin/bash
# The profile follows the settings of the running runner, and a policy that
# would cut the runner off is refused.
. regress/harness/system.sh

root=$WORK/runner
mkdir -p "$root/bin"
cp /bin/sleep "$root/bin/Runner.Listener"

listener_runs() {
	[ "$(<"/proc/$listener/comm")" = Runner.Listener ]
}

# listen [NAME=VALUE...] starts the Listener afresh, with those variables.
listen() {
	[ -z "${listener-}" ] || { kill "$listener" && wait "$listener"; } || :
	setpriv --reuid "$ACCOUNT_ID" --regid "$ACCOUNT_ID" --clear-groups \
	    env -i "$@" "$root/bin/Runner.Listener" 300 &
	listener=$!
	await listener_runs
}

# settings FILE JSON writes it as the runner does, with a byte order mark.
settings() {
	printf '\xef\xbb\xbf%s' "$2" >"$root/$1"
}

rules() {
	picket render-plan "$@" |
		jq -r '.data.rules[] | "\(.destination):\(.port)"'
}

refused() {
	local error

	! error=$(picket render-plan "${@:2}" 2>&1) || fail "accepted: $*"
	matches "$1" "$error"
}

github=(--profile github)
dotcom=$(rules "${github[@]}")
listen

# A tenant gets its own names, and a second tenant gets no pattern.
settings .runner '{"gitHubUrl": "https://octo.ghe.com/owner", "useV2Flow": true,
    "serverUrlV2": "https://broker.actions.octo.ghe.com/"}'
settings .credentials '{"data": {"authorizationUrl": "https://t.other.ghe.com/a"}}'
tenant=$(rules "${github[@]}")
expect '*.*.actions.octo.ghe.com:443
*.actions.octo.ghe.com:443
actions.octo.ghe.com:443
api.octo.ghe.com:443
broker.actions.octo.ghe.com:443
octo.ghe.com:443
prod*resultssa*.blob.core.windows.net:443
results-receiver.actions.octo.ghe.com:443
t.other.ghe.com:443' "$(grep -E 'ghe\.com|blob' <<<"$tenant")"
lacks '^(api\.)?octo|^github' "$(rules "${github[@]}" --disable-broad-github-domains)"
matches prodweu01resultssa0 "$(rules "${github[@]}" \
    --allow prodweu01resultssa0.blob.core.windows.net)"

# A just-in-time runner has other capitals, and names no web site.
settings .runner '{"ServerUrl": "https://p.actions.githubusercontent.com/a",
    "UseV2Flow": "True", "ServerUrlV2": "https://broker.actions.octo.ghe.com/"}'
expect "$tenant" "$(rules "${github[@]}" | grep -v '^p\.')"
rm "$root/.credentials"

# An Enterprise Server gets exact hosts, and nothing of github.com.
settings .runner '{"gitHubUrl": "https://ghes.test:8443/owner",
    "serverUrl": "http://[2001:db8::7]/_services/pipelines/a"}'
settings .runner_migrated '{"serverUrl": "https://new.ghes.test/"}'
expect $'2001:db8::7:80\nghes.test:8443\nnew.ghes.test:443' "$(rules "${github[@]}")"
rm "$root/.runner_migrated"
settings .runner '{"gitHubUrl": "https://ghe.com/", "serverUrl": "https://ghe.com/"}'
expect ghe.com:443 "$(rules "${github[@]}")"

# Settings open no pattern, network, range, metadata service or storage account.
for url in 'https://*.ghe.com' 'https://a.*.ghe.com' 'https://*:443' \
    'https://a.test:1-9000' 'https://a.test:*' 'udp://a.test:53' \
    http://169.254.1.1/ "https://$(account 7)/"; do
	settings .runner "{\"gitHubUrl\": \"https://github.com\", \"serverUrl\": \"$url\"}"
	expect "$dotcom" "$(rules "${github[@]}")"
done
settings .runner '{"gitHubUrl": "https://*.ghe.com"}'
expect "$dotcom" "$(rules "${github[@]}")"
settings .runner '{"gitHubUrl": '
expect "$dotcom" "$(rules "${github[@]}")"
rm "$root/.runner"
mkfifo "$root/.runner"
expect "$dotcom" "$(rules "${github[@]}")"
rm "$root/.runner"
refused 'URL of one host' "${github[@]}" --github-url 'https://*.ghe.com'
matches '^\*\.actions\.octo' "$(rules "${github[@]}" --github-url https://octo.ghe.com)"

# The final policy must allow the service: its name, its port and its budget.
settings .runner '{"gitHubUrl": "https://ghes.test", "serverUrl": "https://a.ghes.test"}'
job=(--runner-url https://b.ghes.test:8443)
listed=(--allow '*.ghes.test' --allow '*.ghes.test:8443')
refused 'add a.ghes.test to the allowlist, or set --profile' "${job[@]}"
refused 'add b.ghes.test:8443 to' "${job[@]}" --allow '*.ghes.test'
refused 'add a.ghes.test to' "${job[@]}" "${listed[@]}" --wildcard-budget 1
printf '[network]\ndeny host a.ghes.test\n' >deny.fence
refused 'add a.ghes.test to' "${job[@]}" "${listed[@]}" --policy deny.fence
matches ghes "$(rules "${job[@]}" "${listed[@]}")"
matches ^a.ghes "$(rules "${job[@]}" "${github[@]}" --policy deny.fence)"
expect '' "$(rules "${job[@]}" --mode audit)"
expect '' "$(rules)"

# A name in /etc/hosts is reached by its address.
hosts=$(</etc/hosts)
echo "$ALLOWED4 x A.ghes.test # b.ghes.test" >>/etc/hosts
expect "$ALLOWED4:443"$'\nb.ghes.test:8443\nghes.test:443' \
    "$(rules "${job[@]}" "${github[@]}")"
refused "add $ALLOWED4:443 to" "${job[@]}" "${listed[@]}"
echo "$hosts" >/etc/hosts

# The runner's proxy has to be listed, and so has the service behind it.
listen HTTPS_PROXY=http://user:secret@proxy.test:3128
refused 'its proxy: add proxy.test:3128 to' "${job[@]}" "${github[@]}"
refused 'its service: add a.ghes.test to' "${job[@]}" --allow proxy.test:3128
matches proxy.test "$(rules "${job[@]}" "${github[@]}" --allow proxy.test:3128)"
expect 'a.ghes.test:443 b.ghes.test:8443 ghes.test:443 proxy.test:3128' \
    "$(rules "${job[@]}" "${github[@]}" --allow-runner-proxy | xargs)"
echo no_proxy=other.test,a.ghes.test,.ghes.test:8443 >"$root/.env"
lacks proxy "$(rules "${job[@]}" "${github[@]}")"
echo https_proxy=127.0.0.1:3128 >"$root/.env"
matches ^a.ghes "$(rules "${job[@]}" "${github[@]}")"
refused 'its service' "${job[@]}"
kill "$listener"
