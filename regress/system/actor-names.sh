#!/bin/bash
# The report names the process behind a refusal, and reveals nothing else about
# it.
. regress/harness/system.sh

far_start
mkdir secret-folder
cp /usr/bin/curl 'secret-folder/a b'
guard_start --allow allowed.test:7000

# Prints the pid of curl. A busy machine may miss a socket, so each case is
# tried several times.
try() {
	local step=$1 program=$2 host=$3

	shift 3
	# shellcheck disable=SC2016
	job env "GITHUB_ACTION=$step" TOKEN=secret-value timeout 20 \
	    sh -c 'echo $$; exec "$@"' sh \
	    "$program" -s "http://$host/secret-path" "$@" || :
}
for i in 1 2 3; do
	pids[i]=$(try __run_2 curl "name$i.test")
	try build curl "198.51.100.10$i" >/dev/null
	try build curl "[2001:db8:1::10$i]" >/dev/null
	try 'secret;value' "$WORK/secret-folder/a b" "odd$i.test" >/dev/null
	job dig +tcp "tcp$i.test" >/dev/null
	job dig "@$THIRD6" "diverted$i.test" >/dev/null
	fails job curl -s "http://allowed.test:800$i"
done
reaches tcp allowed.test 7000
guard_stop

# actor DESTINATION-PATTERN FILTER
actor() {
	report "any(.network[] | select(.decision == \"blocked\" and
	    (.destination | test(\"$1\"))).actors[]; $2)"
}
actor ^name ".name == \"curl\" and .step == \"__run_2\" and .count == 1 and
    (.pid | IN(${pids[1]}, ${pids[2]}, ${pids[3]})) and
    .label == \"runner: curl (PID \\(.pid))\" and
    .parents[0:2] == [\"timeout\", \"bash\"] and (.parents | length) == 4"
actor ^198 '.name == "curl" and .step == "build"'
actor ^2001 '.name == "curl"'
actor ^odd '.name == "a?b" and .step == null'
actor ^tcp '.name == "dig"'
actor ^diverted '.name == "dig"'
actor ^allowed '.name == "curl"'
# A held SYN is counted once, and goes nowhere.
report 'row("198.51.100.101"; "blocked").count == 1'
report '.totals.packets_refused >= 9 and .omissions.lost_samples == 0'
far_never 'packet tcp [^ ]+ 80'
lacks secret "$(cat guard.json)"
