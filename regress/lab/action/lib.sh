# shellcheck shell=bash
# The Action's lab tests source this first. It gives the guest what a
# runner has: Node 24, which the job owns, and the Action's tree.
. regress/lab/guest/lab.sh

OUTPUT=$(cd $SOURCE && realpath "$BUILD")
TOOLS=$OUTPUT/tools
[ -d "$TOOLS" ] || skip "Node 24 and act need micromamba"

NODE=/home/runner/actions-runner/cached/externals/node24/bin/node
ACTION=/home/runner/work/_actions/owner/picket/v1
WORKSPACE=/home/runner/work/project/project
TEMP=/home/runner/work/_temp

install_runner() {
	mkdir -p $DISK{$WORKSPACE,$TEMP,${ACTION%/*},/srv/tools}
	cp -r "$OUTPUT/dist/action" $DISK$ACTION
	profile_swap $DISK$ACTION/bundle/*/libexec/picket
	grep -q $WIRESERVER $DISK$ACTION/bundle/*/libexec/picket/*.profile
	sh $SOURCE/mk/dist/manifest.sh $DISK$ACTION
	cp -r "$SOURCE"/regress/lab/action/{other,workflows} $DISK/srv
	install -D "$TOOLS/bin/node" $DISK$NODE
	ln -s /srv/tools/lib $DISK${NODE%/*/*}/lib
	chown -hR 1001:1001 $DISK/home/runner
	mount -n --bind -o ro "$TOOLS/" $DISK/srv/tools
}

# workflow NAME [OPTION...] has act run workflows/NAME.yml under Runner.Worker.
# It returns act's status, and leaves its output in LOG.
workflow() {
	local status=0

	step "cd $WORKSPACE; /srv/tools/bin/act push -W /srv/workflows/$1.yml \
	    -P ubuntu-24.04=-self-hosted --action-offline-mode --no-cache-server \
	    --container-daemon-socket - --local-repository owner/picket@v1=$ACTION \
	    --local-repository owner/other@v1=/srv/other ${*:2}" \
	    ACT_DISABLE_VERSION_CHECK=1 OPENSSL_CONF=/dev/null \
	    "PATH=${NODE%/*}:/usr/local/bin:/usr/bin" \
	    </dev/null >"$STATE/act.log" 2>&1 || status=$?
	sed -Ei '/git (repository|ref|revision)/d' "$STATE/act.log"
	LOG=$(<"$STATE/act.log")
	return $status
}

# stage pre|main|post [NAME=VALUE...] runs one as GitHub's runner does, which
# unlike act copies nothing between them. INPUTS are given to each.
INPUTS=(INPUT_EPHEMERAL=true)
LAUNCH='exec' # the benchmark puts a stopwatch here
stage() {
	local status=0 saved

	saved=$(sed -n '$s/^picket=//p' $DISK$TEMP/state 2>/dev/null) || :
	step "cd $WORKSPACE; $LAUNCH $NODE $ACTION/action/$1.mjs" \
	    GITHUB_STATE=$TEMP/state GITHUB_STEP_SUMMARY=$TEMP/summary \
	    GITHUB_WORKSPACE=$WORKSPACE RUNNER_TEMP=$TEMP OPENSSL_CONF=/dev/null \
	    GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=1 "${INPUTS[@]}" "${@:2}" \
	    "STATE_picket=$saved" </dev/null >"$STATE/stage.log" 2>&1 || status=$?
	LOG=$(<"$STATE/stage.log")
	return $status
}

# logged PATTERN asserts that the log of the last run matches.
logged() {
	matches "$1" "$LOG"
}

# record FILTER asserts that the log has exactly one FENCE_REPORT_JSON line, and
# that the filter is true of it.
record() {
	sed -n 's/.*FENCE_REPORT_JSON=//p' <<<"$LOG" >"$WORK/record.json"
	expect 1 "$(wc -l <"$WORK/record.json")"
	GUARD=record report "$1"
}

install_runner
