#!/bin/bash
# A step can replace neither post, nor Node, nor what post decides, and its text
# in the report cannot become a workflow command.
# deadline: 120
# shellcheck disable=SC2016
. regress/lab/action/lib.sh

# An Action that came by way of an artifact has lost its modes.
chmod -R a-x+X "$GITHUB/actions/owner/picket"
github_start
boot
workflow_start <<'EOF'
steps:
  - run: serve-steps
  - name: Picket
    uses: owner/picket@v1
    with:
      allowlist: allowed.test:7000
      fail_on_violation: true
  - run: serve-steps
EOF
reaches tcp allowed.test 7000

# The files are read-only even before main runs.
for file in $ACTION/{action.yml,action/{post,new}.mjs} $NODE; do
	matches Read-only "$(exits 1 step "echo >$file" 2>&1)"
done
for path in $ACTION $NODE; do
	for (( ; ${#path} > 12; )); do
		matches busy "$(exits 1 step "mv -T $path $path.old" 2>&1)"
		path=${path%/*}
	done
done
step "echo '{' >${ACTION%/*}/package.json"
workflow_next

step 'echo INPUT_FAIL_ON_VIOLATION=false >>"$GITHUB_ENV"
    echo "STATE_picket={\"status\":\"off\"}" >>"$GITHUB_ENV"'
step "cp /usr/bin/bash '##[error]a'; ln '##[error]a' \$'\\n::error::b'"
port=7000
for name in '##[error]a' $'\n::error::b'; do
	fails step "./${name@Q} -c ': <>/dev/tcp/$OTHER4/$((++port))'" 2>/dev/null
done
fails workflow_end

concluded Picket succeeded
concluded 'Post Picket' failed
record "row(\"$OTHER4\"; \"blocked\")"
logged 'by: .*error.a'
logged 'by: .*error..b'
logged '^##\[error\].*fail_on_violation is set'
expect 1 "$(grep -cE '##\[error|::error' <<<"$LOG")"
