#!/bin/bash
# check-support names what this kernel lacks, and what it says follows does. It
# unloads a module for good, so it runs last, and only in boot.sh's guest.
. regress/harness/system.sh

grep -qw picket.guest /proc/cmdline || skip 'this needs make test-kernels'

verdicts() {
	{ picket check-support || :; } |
		jq -r '.data.checks[] | select(.status != "ok") | .name, .status' | xargs
}

expect 'table limited landlock limited' "$(verdicts)"
far_start
guard_start --allow allowed.test:7000
blocked tcp $OTHER4 7000
nft flush ruleset
expect '' "$(tables)"
guard_stop || :

await rmmod xt_NFQUEUE
expect 'table limited queue missing landlock limited' "$(verdicts)"
matches check-support "$(exits 125 guard -- touch started 2>&1)"
[ ! -e started ]
clean
