#!/bin/bash
# With only "ephemeral: true", a job on any kind of runner completes and uploads
# its log.
# deadline: 300
. regress/lab/action/lib.sh
# shellcheck source=regress/lab/action/deployments.sh
. $SOURCE/regress/lab/action/deployments.sh

# job_on ENVIRONMENT starts a job. Its env tries to open another host.
job_on() {
	workflow_start <<-EOF
		lab: {environment: $1, $HOSTS}
		env: {GITHUB_SERVER_URL: "https://other.ghe.com",
		  ACTIONS_RUNTIME_URL: "https://other.test/"}
		steps:
		  - uses: owner/picket@v1
		    with: {ephemeral: true}
		  - run: serve-steps
	EOF
}

deployments_start
for deployment in dotcom tenant server address; do
	deploy $deployment
	boot
	job_on self-hosted
	azure_is_closed
	only_its_own $deployment
	workflow_end
	logged 'Picket is ready: mode block, profile github,'
	record '.result != "critical" and .controls.protection_available'
	power_off
done

deploy tenant
boot
job_on github-hosted
job curl -fsS "http://$METADATA/"
job getent hosts hosted-compute-watchdog-prod-weu-01.githubapp.com
fails job getent hosts $TENANT_STORAGE
workflow_end
logged 'Picket is ready: mode block, profile github-hosted,'
