#!/bin/bash
# usage: accept.sh block|audit [ACTION-FOLDER]
#
# A step of .github/workflows/acceptance.yml, which allows example.com only.
set -eux -o pipefail
# shellcheck source=regress/harness/assert.sh
. "$(dirname "$0")/../harness/assert.sh"

fetch() {
	curl --silent --show-error --max-time 30 --output /dev/null "https://$1"
}

reported() {
	jq -e --arg decision "$1" '.result != "critical" and any(.network[];
	    .destination == "example.org" and .decision == $decision)' \
	    /run/picket/acceptance/report.json
}

post=${2:-picket}/action/post.mjs

test -f "$post"
fetch example.com
if [ "$1" = block ]; then
	fails touch "$post"
	fails fetch example.org
	fails sudo -n true
	fails docker info
	await reported blocked
else
	fetch example.org
	sudo -n true
	docker info
	await reported would_block
fi
