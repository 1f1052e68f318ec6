# shellcheck shell=bash disable=SC2034,SC2153
# A benchmark's arguments, and how it records its figures.
shopt -s inherit_errexit
exec {RECORDS}>&1 >&2
ROUNDS=$1
CONTENDERS=("${@:2}")

# row KEY LABEL [RATIO] adds a row to the table. RATIO names two contenders to
# divide, as in picket/direct.
row() {
	printf 'row\t%s\t%s\t%s\n' "$0:$1" "$2" "${3-}" >&"$RECORDS"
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
