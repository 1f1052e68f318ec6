#!/bin/bash
# A name may gather any number of addresses over time.
. regress/harness/system.sh

far_start
guard_start --allow '*.wild.test:7000'
moved() {
	[[ $(job lookup cloud.wild.test) == 198.18.$1.* ]]
}
for round in 1 2 3; do
	printf "cloud.wild.test 0 A 198.18.$round.%d\n" {1..200} >next
	mv next $STATE/zone
	await moved $round
done
expect 600 "$(grants | wc -l)"
reaches tcp 198.18.1.1 7000
reaches tcp 198.18.3.200 7000
