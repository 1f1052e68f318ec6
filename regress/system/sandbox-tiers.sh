#!/bin/bash
# Each of the three shipped tiers allows and refuses what it should.
. regress/harness/sandbox.sh

far_start
zone <<-END
	github.com 60 A 198.51.100.31
	api.anthropic.com 60 A 198.51.100.32
	packages.test 60 A 198.51.100.33
END
web_start github.com api.anthropic.com packages.test
cp "$STATE/cert.pem" .
as_user mkdir -p .github/workflows
mount -n -t tmpfs tmpfs /var/log
mkdir /var/log/{app,db}
echo line | tee /var/log/{app,db}/log >/dev/null
export GH_TOKEN=github ANTHROPIC_API_KEY=model NPM_TOKEN=npm
GET='get() { curl -fsS -o /dev/null --cacert cert.pem "$@"; }'

WORKER="$GET"'
	get https://github.com/
	get https://api.anthropic.com/
	fails get http://github.com/
	fails get https://packages.test/
	expect "github model " "$GH_TOKEN $ANTHROPIC_API_KEY $NPM_TOKEN"
	touch code .github/CODEOWNERS
	fails sudo touch .github/workflows/ci.yml
	fails sudo mv .github old
	fails cat /var/log/db/log'
GITHUB_EVENT_NAME=issues box --persist --policy $TIERS/worker.fence \
    <<<"$WORKER; fails cat /var/log/app/log"
test -e code
GITHUB_EVENT_NAME=pull_request_target unboxed 'not be started by the event' \
    --policy $TIERS/worker.fence
unboxed 'may not receive NPM_TOKEN' --policy $TIERS/worker.fence --env NPM_TOKEN

box --persist --policy $TIERS/reviewer.fence <<<"$GET"'
	get https://api.anthropic.com/
	fails get https://github.com/
	expect "" "$GH_TOKEN"
	cat code
	fails sudo touch code new'

box --persist --policy $TIERS/diagnostic.fence <<<"$WORKER"'
	expect line "$(cat /var/log/app/log)"
	fails sudo tee /var/log/app/log </dev/null'
GITHUB_EVENT_NAME=schedule unboxed 'event schedule' --policy $TIERS/diagnostic.fence
# Under a runner, a missing GITHUB_EVENT_NAME is an error, and is not taken for
# a manual start.
cp /bin/bash /tmp/Runner.Worker
matches 'GITHUB_EVENT_NAME is not set' "$(/tmp/Runner.Worker -c "
    picket sandbox --policy $TIERS/diagnostic.fence -- true 2>&1; :")"
far_never packages.test
