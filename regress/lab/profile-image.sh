#!/bin/bash
# Under picket.service, which starts before the runner, a job on any kind of
# GitHub downloads its action, completes and uploads its log.
# deadline: 300
. regress/lab/action/lib.sh
# shellcheck source=regress/lab/action/deployments.sh
. $SOURCE/regress/lab/action/deployments.sh

unit=hosted-compute-agent.service
dropin=$DISK/etc/systemd/system/$unit.d/picket.conf

deployments_start
mkdir -p "$WORK/hello" $DISK/etc/picket
echo '{runs: {using: composite, steps: [{shell: sh, run: echo greetings}]}}' \
    >"$WORK/hello/action.yml"
publish_action hello "$WORK/hello"
echo "PICKET_OPTIONS=--user runner --profile github --runner-service $unit" \
    >$DISK/etc/picket/environment
# svc.sh makes the runner's folder the working directory of its unit.
printf '%s\n' '[Unit]' {Requires,After}=picket.service '[Service]' \
    "WorkingDirectory=$RUNNER" >$dropin

for deployment in dotcom tenant server; do
	deploy $deployment
	boot
	workflow_start <<-EOF
		lab: {environment: self-hosted, $HOSTS}
		steps:
		  - uses: owner/hello@v1
		  - run: serve-steps
	EOF
	fails step 'sudo -n true'
	azure_is_closed
	only_its_own $deployment
	workflow_end
	logged '^greetings'
	power_off
done

# The unit's proxy is not allowed, so neither Picket nor the runner starts.
echo Environment=https_proxy=http://proxy.test:3128 >>$dropin
boot
expect 'failed inactive' "$(fails guest systemctl is-active picket $unit | xargs)"
matches 'add proxy.test:3128 to the allowlist' "$(guest journalctl -u picket)"
