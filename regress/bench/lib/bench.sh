# shellcheck shell=bash
# Every benchmark sources this first. See docs/performance.md. Its arguments
# are the number of rounds and the contenders, and its output is for table.awk.
. regress/bench/lib/contenders.sh
. regress/bench/lib/workload.sh
. regress/harness/system.sh

shopt -s inherit_errexit
exec {RECORDS}>&1 >&2
ROUNDS=$1
CONTENDERS=("${@:2}")

# row KEY LABEL GOAL adds a row to the table; table.awk describes goals.
row() {
	printf 'row\t%s\t%s\t%s\n' "$0:$1" "$2" "$3" >&"$RECORDS"
}

# sample KEY COMMAND... records the figure that the command prints, for the
# current contender, and leaves it in FIGURE.
sample() {
	FIGURE=$("${@:2}")
	matches '^[0-9][0-9.e+-]*$' "$FIGURE"
	printf 'sample\t%s\t%s\t%s\n' "$0:$1" "$CONTENDER" "$FIGURE" >&"$RECORDS"
}

calculate() {
	awk "BEGIN { print $1 }"
}

# rounds FUNCTION calls it for each CONTENDER in turn, ROUNDS times over. Each
# round has another go first, so that none always follows the same one.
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

touch "$STATE/records" allowlist
dnsmasq_configure
