# shellcheck shell=bash
# The kinds of GitHub that a runner can belong to. Needs lib.sh.

TENANT_STORAGE=prodweu01resultssa2.blob.core.windows.net

deployments_start() {
	github_start {,api.,codeload.}octo.ghe.com '*.actions.octo.ghe.com' \
	    ghes.test "codeload.ghes.test,IP:$PLATFORM4"
	zone <<<"*ghes.test 60 A $PLATFORM4"
}

# deploy dotcom|tenant|server|address registers the runner there, and sets HOSTS
# to the members of a workflow's "lab" key. The last is a server without a name.
deploy() {
	local tenant=actions.octo.ghe.com server=ghes.test:8443 codeload=codeload.

	[ "$1" != address ] || server=$PLATFORM4 codeload=
	# shellcheck disable=SC2034
	case $1 in
	dotcom)
		register_runner broker.actions.githubusercontent.com github.com
		HOSTS='server: github.com'
		;;
	tenant)
		register_runner broker.$tenant octo.ghe.com
		HOSTS="server: octo.ghe.com, api: api.octo.ghe.com,
  run_service: run-1.$tenant, launch: launch-receiver.$tenant,
  results: results-receiver.$tenant, codeload: codeload.octo.ghe.com,
  storage: $TENANT_STORAGE"
		;;
	server | address)
		register_runner "$server" "$server"
		HOSTS="server: '$server', api: '$server/api/v3',
  run_service: '$server', launch: '$server', results: '$server',
  codeload: '$codeload$server', storage: '$server'"
		;;
	esac
	sed -i '1s/^\(\xef\xbb\xbf\)\?/\xef\xbb\xbf/' "$DISK$RUNNER"/.{runner,credentials}
}

# azure_is_closed asserts that neither a step nor root reaches the stand-ins.
azure_is_closed() {
	blocked tcp "$METADATA" 80
	fails guest curl -sm 5 "http://$WIRESERVER/"
	far_never "$WIRESERVER|$METADATA"
}

# only_its_own DEPLOYMENT asserts that a step finds no other GitHub's names.
only_its_own() {
	local name

	for name in broker.actions.other.ghe.com other.ghe.com other.test \
	    hosted-compute-watchdog-prod-weu-01.githubapp.com "$(account 3)" \
	    $TENANT_STORAGE; do
		fails job getent hosts "$name"
	done
	case $1 in
	dotcom) job getent hosts github.com ;;
	tenant) job getent hosts octo.ghe.com ;;
	server)
		job curl -fsS https://ghes.test:8443/
		fails job getent hosts github.com
		;;
	address) blocked tcp "$PLATFORM4" 7000 ;;
	esac
}
