#!/bin/bash
# This checks what the shipped profiles open on github.com, and what may be
# listed with them.
. regress/harness/system.sh

# Nothing here is enforced, so this is the one test with the real addresses.
cp $SOURCE/cli/*.profile $STAGE/libexec/picket
rules() {
	picket render-plan "$@" | jq -r '.data.rules[] | [.origin, .destination,
	    .port, .budget // empty, .only_for // empty] | join(" ")'
}
hosted() {
	rules --profile github-hosted "$@"
}

narrow='platform *.*.actions.githubusercontent.com 443 8
platform *.actions.githubusercontent.com 443 8
platform 168.63.129.16 80 root
platform 168.63.129.16 32526 root
platform 169.254.169.254 80
platform actions-results-receiver-production.githubapp.com 443
platform hosted-compute-request-orchestrator-prod-*-*.githubapp.com 443 16
platform hosted-compute-watchdog-prod-*-*.githubapp.com 443 16
platform payload.pipelines.actions.githubusercontent.com 443
platform pipelines.actions.githubusercontent.com 443
platform productionresultssa*.blob.core.windows.net 443 4 runner_worker
platform productionresultssa13.blob.core.windows.net 443
platform productionresultssa15.blob.core.windows.net 443
platform productionresultssa17.blob.core.windows.net 443
platform productionresultssa19.blob.core.windows.net 443
platform productionresultssa9.blob.core.windows.net 443
platform results-receiver.actions.githubusercontent.com 443
platform vstoken.actions.githubusercontent.com 443'
expect "$narrow" "$(hosted --disable-broad-github-domains)"
expect 'platform *.githubapp.com 443 8
platform api.github.com 443
platform github.com 443
platform release-assets.githubusercontent.com 443' "$(hosted | grep -vxF "$narrow")"
expect "$(hosted | grep -vE ' 16[89]\.|\*\.githubapp')" "$(rules --profile github)"
expect '' "$(rules --allow-github-artifacts)"
matches 'runner_worker_and_steps' "$(hosted --allow-github-artifacts)"

# Only a pattern that has every storage account opens them to steps.
blobs=blob.core.windows.net
matches _and_steps "$(rules --default-profile github --allow "*.$blobs")"
matches _and_steps "$(hosted --allow "$(account '*')")"
lacks _and_steps "$(hosted --allow "my*.$blobs $(account '1*') *.$blobs:80")"
printf '[network]\nallow host *.%s\n' $blobs >blobs.fence
matches _and_steps "$(hosted --policy blobs.fence)"
echo "deny host $(account 7)" >>blobs.fence
lacks _and_steps "$(hosted --policy blobs.fence)"

jq -n '{schema_version: 1, mode: "block", invocation_id: "a", allowlist: [],
    disable_broad_github_domains: true, allow_github_artifacts: true}' >config
expect "${narrow/worker/worker_and_steps}" "$(rules --config config)"

refused() {
	local error

	! error=$(picket render-plan "${@:2}" 2>&1) || fail "accepted: $*"
	matches "$1" "$error"
}
for entry in "$(account 7)" "$(account 12345):80" "$(account 19):80"; do
	for profile in none github github-hosted; do
		listed=$(rules --profile $profile --allow "$entry")
		matches "^user ${entry%:*} " "$listed"
		lacks _and_steps "$listed"
	done
done
expect "$(hosted)" "$(hosted --allow "$(account 19)")"
refused 'root alone' --profile github-hosted --allow 168.63.129.16:80
expect "$(hosted --allow-github-artifacts)" \
    "$(hosted --allow-github-artifacts --mode audit)"
refused 'needs --profile' --runner-service a.service
refused 'whole name' --profile github-hosted --runner-service ../a.service

echo 'always *.example.com' >>$STAGE/libexec/picket/github-hosted.profile
refused 'install Picket again' --profile github-hosted
rm $STAGE/libexec/picket/github-hosted.profile
refused incomplete --profile github-hosted
