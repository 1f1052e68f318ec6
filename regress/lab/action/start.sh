# shellcheck shell=bash
# Helpers for the tests of how the Action starts.
. regress/lab/action/lib.sh

# picket_job INPUTS [KEYS] prints a job in which Picket has those inputs, and
# whose last step serves the test even after a failure. Both arguments are the
# members of a YAML mapping, on one line.
picket_job() {
	cat <<-EOF
		{steps: [
		  {uses: owner/picket@v1, with: {$1}},
		  {uses: owner/other@v1},
		  {if: always(), run: serve-steps}], ${2-}}
	EOF
}

# started INPUTS [KEYS] starts that job, and returns in its last step.
started() {
	workflow_start < <(picket_job "$@")
}

# The job has sudo, Docker and the network, and Picket has left no file.
untouched() {
	step 'sudo -n true && docker info >/dev/null'
	reaches tcp $OTHER4 7000
	expect '' "$(tables)$(find $GUEST/{var/lib,run} -maxdepth 1 -name 'picket-*')"
}

locked_down() {
	fails step 'sudo -n true'
	fails step 'docker info' >/dev/null 2>&1
	blocked tcp $OTHER4 7000
}

restart_guest() {
	power_off
	boot
}

# Frees the machine after a job in audit mode, which is quicker than a restart.
end_audit() {
	guest systemctl stop picket-action 2>/dev/null || :
	guest rm -r /run/picket
	# If all of Picket's processes were killed, its table is still there.
	[ -z "$(tables)" ] || nft delete table inet picket
}

# logged_error PATTERN: the first error of the log, with its lines joined.
logged_error() {
	matches "$1" "$(grep -m 1 -A 4 '^##\[error\]' <<<"$LOG" | paste -sd ' ')"
}
