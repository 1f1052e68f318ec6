# shellcheck shell=bash
# Every benchmark sources this first. See docs/performance.md. Its arguments
# are the number of rounds and the contenders, and its output is for table.awk.
. regress/bench/lib/contenders.sh
. regress/bench/lib/workload.sh
. regress/harness/system.sh
# shellcheck source=regress/bench/lib/record.sh
. "$SOURCE/regress/bench/lib/record.sh"

# rounds FUNCTION calls it for each CONTENDER in turn, ROUNDS times over. Each
# round starts with a different one, so that none always follows the same one.
rounds() {
	local round turn count=${#CONTENDERS[@]}

	nsd_start test <"$STATE/records"
	for ((round = 0; round < ROUNDS; round++)); do
		for ((turn = 0; turn < count; turn++)); do
			CONTENDER=${CONTENDERS[(round + turn) % count]}
			"$1"
		done
	done
}

# Use CUBIC, as Ubuntu does. Over a veth, BBR's pacing would set the rate, and
# differently in each run.
ip route | while read -r route; do
	# shellcheck disable=SC2086 # its words
	ip route change $route congctl cubic
done
touch "$STATE/records" allowlist
dnsmasq_configure
