#!/bin/bash
# A list that names the runner's hosts itself works, with the default profile
# and with none. Without the runner's service, the start fails and says so.
# deadline: 300
. regress/lab/action/lib.sh

# job_with INPUTS starts a job on a self-hosted runner.
job_with() {
	workflow_start <<-EOF
		lab: {environment: self-hosted}
		steps:
		  - uses: owner/picket@v1
		    with: {ephemeral: true, $1}
		  - run: serve-steps
	EOF
}

list="allowlist: '*.actions.githubusercontent.com $(account 3)'"
github_start
for inputs in "$list" "${list/$(account 3)/*.blob.core.windows.net}" \
    "$list, platform_profile: none" 'mode: audit, platform_profile: none'; do
	boot
	job_with "$inputs"
	job curl -fsS "https://$(account 3)/"
	workflow_end
	logged 'Picket is ready'
	power_off
done

boot
job_with 'platform_profile: none, allowlist: allowed.test'
fails workflow_end
logged 'add broker.actions.githubusercontent.com to the allowlist'
logged 'add results-receiver.actions.githubusercontent.com to the allowlist'
