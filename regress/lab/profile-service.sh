#!/bin/bash
# Where the runner starts after the guard, its service's Workers are pinned.
. regress/lab/guest/storage.sh
. regress/lab/guest/lab.sh

far_start
profile_zone
boot
runner=hosted-compute-agent.service
guest systemctl stop $runner
run_start --profile github-hosted --runner-service $runner

for job in 1 2; do
	guest systemctl restart $runner
	await test -S $STEPS
	not resolves $job impostor
	worker_resolves $job
	not resolves $job impostor
	not resolves $job job python3
done
eventually '[.storage_accounts[].origin] | indices("runner_worker") | length == 2'
report 'all(.findings[]; .code != "runner_worker_missing")'
