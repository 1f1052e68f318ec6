# shellcheck shell=bash
# The Action's lab tests source this first. It replaces the guest's mock runner
# with GitHub's own, whose service runs on the far host. See docs/testing.md.
. regress/lab/guest/lab.sh

OUTPUT=$(cd $SOURCE && realpath "$BUILD")
TOOLS=$OUTPUT/tools
[ -d "$TOOLS" ] || skip "GitHub's runner and Node 24 need micromamba"

GITHUB=$STATE/github # the service's files
RUNNER=/home/runner/actions-runner/cached
# This version of the runner knows no node24, so Node 24 stands in for node20.
NODE=$RUNNER/externals/node20/bin/node
# shellcheck disable=SC2034
{
	ACTION=/home/runner/work/_actions/owner/picket/v1
	WORKSPACE=/home/runner/work/project/project
	TEMP=/home/runner/work/_temp
}

# publish_action NAME FOLDER offers a copy of the folder as owner/NAME.
publish_action() {
	mkdir -p "$GITHUB/actions/owner"
	cp -rT "$2" "$GITHUB/actions/owner/$1"
	find "$GITHUB/actions/owner/$1" -name action.yml \
	    -exec sed -i 's/using: node24/using: node20/' {} +
}

publish_picket() {
	local tree=$GITHUB/actions/owner/picket

	publish_action picket "$OUTPUT/dist/action"
	profile_swap "$tree"/bundle/*/libexec/picket
	grep -q $WIRESERVER "$tree"/bundle/*/libexec/picket/*.profile
	sh $SOURCE/mk/dist/manifest.sh "$tree"
}

# register_runner BROKER SERVER writes what config.sh would, for those hosts.
register_runner() {
	jq -n --arg broker "https://$1/" --arg server "https://$2/owner/project" '{
	    agentId: 1, agentName: "lab", poolId: 1, workFolder: "/home/runner/work",
	    serverUrl: $broker, serverUrlV2: $broker, gitHubUrl: $server,
	    useV2Flow: true, disableUpdate: true}' >$DISK$RUNNER/.runner
	echo '{"scheme": "OAuthAccessToken", "data": {"token": "runner-token"}}' \
	    >$DISK$RUNNER/.credentials
	chown 1001:1001 $DISK$RUNNER/.{runner,credentials}
}

install_runner() {
	local unit=$DISK/etc/systemd/system/hosted-compute-agent.service.d

	rm -r "${DISK:?}$RUNNER/bin"
	cp -r "$TOOLS/runner/lib/actions-runner/bin" $DISK$RUNNER
	install -D "$TOOLS/bin/node" $DISK$NODE
	mkdir -p $DISK/srv/tools "$unit"
	ln -s /srv/tools/lib $DISK${NODE%/*/*}/lib
	chown -hR 1001:1001 $DISK/home/runner
	mount -n --bind -o ro "$TOOLS/" $DISK/srv/tools
	register_runner broker.actions.githubusercontent.com github.com
	cat >"$unit/runner.conf" <<-EOF
		[Service]
		Environment=DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 OPENSSL_CONF=/dev/null
		Environment=NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
		ExecStart=
		ExecStart=/opt/hca/hosted-compute-agent /usr/lib/lab/agent.py run
	EOF
}

# github_start [NAME...] is far_start, with GitHub's service on ports 80 and
# 443. The guest trusts its certificate, which also has those names.
github_start() {
	far_start
	profile_zone
	certify {,api.,codeload.}github.com '*.actions.githubusercontent.com' \
	    '*.blob.core.windows.net' "$@"
	cat "$STATE/cert.pem" >>$DISK/etc/ssl/certs/ca-certificates.crt
	mkdir -p "$GITHUB/queue"
	far /usr/bin/python3 -BE "$HARNESS/github.py" "$STATE"
}

# The queue keeps a job until the Listener asks, so nothing waits for it.
boot() {
	power_on
}

job_has_ended() {
	test -e "$JOB/result.json"
}

job_is_waiting() {
	test -S $STEPS || job_has_ended
}

# Queues the job on standard input, and returns once it has reached a step
# "run: serve-steps". Until workflow_end, "step" and "job" run in that step.
workflow_start() {
	JOB=$GITHUB/jobs/$((++JOBS_QUEUED))
	cat >"$GITHUB/next"
	mv "$GITHUB/next" "$GITHUB/queue/$JOBS_QUEUED.yml"
	PATIENCE=${PATIENCE:-90} await job_is_waiting
}

# workflow_end [STATUS] ends that step, waits for the job, and succeeds if the
# job did. LOG and SUMMARY are then what the runner has uploaded.
workflow_end() {
	[ ! -S $STEPS ] || python3 -BES "$LAB/step.py" $STEPS exit "${1:-0}"
	PATIENCE=${PATIENCE:-90} await job_has_ended
	touch "$JOB"/{log,summary}
	LOG=$(sed -E 's/^\xef\xbb\xbf//; s/^[0-9-]+T[0-9:.]+Z //' "$JOB/log" |
		tee "$STATE/job.log")
	# shellcheck disable=SC2034
	SUMMARY=$(<"$JOB/summary")
	[ "$(jq -r .conclusion "$JOB/result.json")" = succeeded ]
}

# Runs the job on standard input to its end.
workflow() {
	workflow_start
	workflow_end
}

# logged PATTERN
logged() {
	matches "$1" "$LOG"
}

# record FILTER: the log has one FENCE_REPORT_JSON line, of which "report" finds
# the filter true.
record() {
	sed -n 's/.*FENCE_REPORT_JSON=//p' <<<"$LOG" >"$WORK/record.json"
	expect 1 "$(wc -l <"$WORK/record.json")"
	GUARD=record report "$1"
}

JOBS_QUEUED=0
install_runner
publish_picket
publish_action other $SOURCE/regress/lab/action/other
