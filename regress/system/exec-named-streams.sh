#!/bin/bash
# An inherited descriptor can be given as a file name, even if root owns its
# pipe.
. regress/harness/system.sh

rules() {
	jq -r '.policy.rules[].entry' | xargs
}

expect 'a.test b.test' "$(echo a.test | picket exec --allowlist /dev/stdin \
	--endpoints <(echo b.test) --report /dev/stdout -- true | rules)"
expect a.test "$(picket exec --allow a.test --report /dev/fd/7 -- true 7>&1 | rules)"
matches 'stayed within' "$(picket exec --report /dev/stdout -- true |
	as_user picket report /dev/stdin)"

# A file is read from its start each time.
guard -- true
{
	picket report /dev/stdin
	picket report /dev/stdin
} <guard.json

# A log keeps what it had, and what the command wrote.
echo before >log
picket exec --report /dev/stdout -- echo during >>log
expect 'before during' "$(head -n 2 log | xargs)"
expect healthy "$(tail -n +3 log | jq -r .result)"

# A descriptor allows only the access that it was opened with.
echo precious >/etc/precious
exits 125 picket exec --report /dev/fd/7 -- touch ran 7</etc/precious
exits 125 picket exec --report /dev/fd/3 -- touch ran 3<&-
expect precious "$(cat /etc/precious)"
fails test -e ran
