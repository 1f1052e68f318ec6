# Prints the table. Its input has tabs between fields, and two kinds of line:
#
#	row	KEY	LABEL	GOAL
#	sample	KEY	CONTENDER	FIGURE
#
# A goal reads "TERM", "TERM >= N", "TERM <= N" or "TERM < N". A term is a
# contender, or one contender over another.

function median(key, contender,    n, i, j, figure, sorted) {
	if (!(n = count[key, contender]))
		return ""
	for (i = 1; i <= n; i++) {
		figure = figures[key, contender, i]
		for (j = i; j > 1 && sorted[j - 1] > figure; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = figure
	}
	return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function evaluate(key, term,    part, over, under) {
	if (split(term, part, "/") < 2)
		return median(key, term)
	over = median(key, part[1])
	under = median(key, part[2])
	return over == "" || under + 0 == 0 ? "" : over / under
}

function verdict(value, relation, bound) {
	if (value == "" || relation == "")
		return "-"
	if (relation == ">=")
		return value >= bound ? "yes" : "NO"
	if (relation == "<=")
		return value <= bound ? "yes" : "NO"
	return value < bound ? "yes" : "NO"
}

function shown(figure) {
	if (figure == "")
		return "-"
	return sprintf(figure < 1 ? "%.3f" : figure < 100 ? "%.2f" : "%.0f",
	    figure)
}

function print_row(key,    word, value) {
	split(goal[key], word, " ")
	value = evaluate(key, word[1])
	printf LINE, label[key], shown(median(key, "picket")),
	    shown(median(key, "dnsmasq")), shown(median(key, "haproxy")),
	    shown(median(key, "direct")),
	    shown(word[1] ~ /\// ? value : ""),
	    goal[key] == "" ? "-" : goal[key],
	    verdict(value, word[2], word[3] + 0)
}

BEGIN {
	FS = "\t"
	LINE = "| %-44s | %7s | %7s | %7s | %7s | %6s | %-22s | %-3s |\n"
}

$1 == "row" {
	keys[++rows] = $2
	label[$2] = $3
	goal[$2] = $4
}

$1 == "sample" {
	figures[$2, $3, ++count[$2, $3]] = $4 + 0
}

END {
	printf LINE, "Measure", "Picket", "dnsmasq", "HAProxy", "Direct",
	    "Ratio", "Goal", "Met"
	rule = sprintf(LINE, "", "", "", "", "", "", "", "")
	gsub(/ /, "-", rule)
	printf "%s", rule
	for (row = 1; row <= rows; row++)
		print_row(keys[row])
}
