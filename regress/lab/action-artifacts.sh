#!/bin/bash
# A step that uses any storage account draws the advice to allow artifacts, also
# if that account is always open. The runner's own uploads do not.
# deadline: 240
. regress/lab/action/lib.sh

ADVICE='a step used GitHub.s storage.*allow_github_artifacts'

# run_job MODE ACCOUNT [INPUT] has a step upload to that account, unless it is 0.
run_job() {
	[ $JOBS_QUEUED -eq 0 ] || power_off
	boot
	workflow_start <<-EOF
		lab: {storage: $(account "$LOGS")}
		steps:
		  - uses: owner/picket@v1
		    with: {mode: $1, ${3-}}
		  - run: serve-steps
	EOF
	[ "$2" -eq 0 ] ||
	    job curl -sS "https://$(account "$2")/artifact-$JOBS_QUEUED" &>/dev/null || :
	workflow_end
}

github_start

# LOGS is the account to which the runner uploads the job's log.
for each in 'block 13' 'audit 3'; do
	read -r mode LOGS <<<"$each"
	run_job "$mode" 0
	far_got "https [^ ]+ 443 $(account "$LOGS") PUT /blob/.*"
	lacks allow_github_artifacts "$LOG$SUMMARY"
	record '.result == "healthy"'
done

for number in 13 7; do
	run_job audit $number
	far_got ".* /artifact-$JOBS_QUEUED"
	logged "^##\[notice\]$ADVICE"
	matches "$ADVICE" "$SUMMARY"
done

run_job block 13
far_got ".* /artifact-$JOBS_QUEUED"
logged "^##\[warning\]$ADVICE"
record '.result == "warning" and all(.network[]; .decision == "allowed")'

run_job block 7
far_never "artifact-$JOBS_QUEUED"
logged "^##\[warning\]$ADVICE"

for mode in audit block; do
	run_job $mode 7 'allow_github_artifacts: true'
	far_got ".* /artifact-$JOBS_QUEUED"
	lacks "$ADVICE" "$LOG"
done
