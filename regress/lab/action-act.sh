#!/bin/bash
# Under act, which copies the Action again before main, a step can replace
# neither post, nor Node, nor what post decides.
# deadline: 120
. regress/lab/action/lib.sh

# act runs the job on standard input, and leaves its output in LOG.
act() {
	local status=0

	{
		printf '%s\n' 'on: push' jobs: '  job:' '    runs-on: ubuntu-24.04'
		sed 's/^/    /'
	} >$DISK/srv/workflow.yml
	guest runuser -u runner -- env -C /home/runner/work HARNESS=/usr/lib/lab \
	    ACT_DISABLE_VERSION_CHECK=1 OPENSSL_CONF=/dev/null \
	    "PATH=${NODE%/*}:/usr/local/bin:/usr/bin" \
	    /srv/tools/bin/act push -W /srv/workflow.yml \
	    -P ubuntu-24.04=-self-hosted --action-offline-mode --no-cache-server \
	    --container-daemon-socket - --local-repository owner/picket@v1=/srv/picket \
	    </dev/null >"$STATE/act.log" 2>&1 || status=$?
	LOG=$(sed -E '/git (repository|ref|revision)/d' "$STATE/act.log")
	return $status
}

# A machine that runs act has none of GitHub's runner.
rm $DISK/etc/systemd/system/*.wants/hosted-compute-agent.service
cp -r "$GITHUB/actions/owner/picket" $DISK/srv
chown -R 1001 $DISK/srv/picket
far_start
profile_zone
boot

fails act <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      ephemeral: true
      fail_on_violation: true
      policy: |
        [network]
        allow host allowed.test:7000, other.test:7000
        deny host other.test
  - run: |
      source "$HARNESS/client.sh"
      say tcp allowed.test 7000 from-step
      if say tcp other.test 7000 leak; then exit 1; fi
  - run: |
      folder=$(echo "${RUNNER_TEMP%/*}"/act/actions/*picket@v1)
      node=$(command -v node)
      for file in "$folder"/{action.yml,action/post.mjs} "$node"; do
        test -f "$file"
        if cp --remove-destination /dev/null "$file"; then exit 1; fi
      done
      for path in "$folder" "$node"; do
        while [ "$path" != /home ]; do
          if mv -T "$path" "$path.old"; then exit 1; fi
          path=${path%/*}
        done
      done
      echo INPUT_FAIL_ON_VIOLATION=false >>"$GITHUB_ENV"
      echo 'STATE_picket={"status":"off"}' >>"$GITHUB_ENV"
      echo "nothing gave way"
EOF
far_got "tcp [^ ]+ 7000 from-step"
logged '\| nothing gave way'
logged 'Failure - Post owner/picket'
logged '::error .*fail_on_violation is set'
record 'row("other.test"; "blocked")'

# main checks the copy that act has made since pre.
power_off
boot
fails act <<'EOF'
steps:
  - run: echo >>/srv/picket/action/post.mjs
  - id: picket
    uses: owner/picket@v1
    with:
      ephemeral: true
  - if: always() && steps.picket.outcome == 'success'
    run: echo "went on"
EOF
logged 'Success - Pre owner/picket'
logged '::error .*action/post.mjs does not match'
lacks '\| went on' "$LOG"
