#!/bin/bash
# What the Action adds to a job in the lab, Node's own start included.
if [ ! -d "$BUILD/tools" ]; then
	echo "Skipped: Node 24 needs micromamba." >&2
	exit
fi
. regress/lab/action/lib.sh
# shellcheck source=regress/bench/lib/record.sh
. "$SOURCE/regress/bench/lib/record.sh"

row pre "The Action's pre step (s)" 'picket < 1.5'
row post "The Action's post step (s)" 'picket < 0.3'

# The guest's shell keeps the time, as the way there is not the Action's.
LAUNCH='TIMEFORMAT="took %R"; time'

time_stage() {
	stage "$1" INPUT_ALLOWLIST=allowed.test:7000
	sed -n 's/^took //p' <<<"$LOG"
}

[[ " ${CONTENDERS[*]} " == *' picket '* ]] || exit 0
CONTENDER=picket
INPUTS=(RUNNER_ENVIRONMENT=github-hosted)
far_start
profile_zone
for ((round = 0; round < ROUNDS; round++)); do
	boot
	sample pre time_stage pre
	reaches tcp allowed.test 7000
	blocked tcp $OTHER4 7000
	sample post time_stage post
	grep -q "^FENCE_REPORT_JSON=.*$OTHER4" "$STATE/stage.log"
	power_off
done
