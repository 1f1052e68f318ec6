#!/bin/bash
# An answer that would pass 65,536 live grants gets none; the others stay.
. regress/harness/system.sh

far_start
for n in {1..15}; do
	printf "n$n.wild.test 300 A 198.18.$n.%d\n" {0..255}
done | zone
printf 'most.wild.test 300 A 198.18.16.%d\n' {1..255} | zone
printf 'two.wild.test 300 A 198.18.17.%d\n' 1 2 | zone
zone <<<'last.wild.test 300 A 198.18.18.1'
guard_start --wildcard-budget 20 --allow='*.wild.test:'{7000..7015}
for name in n{1..15} most; do
	expect NOERROR "$(job rcode +tcp "$name.wild.test")"
done
expect SERVFAIL "$(job rcode two.wild.test)"
blocked tcp 198.18.17.1 7000
blocked tcp 198.18.17.2 7000
reaches tcp last.wild.test 7000
reaches tcp 198.18.1.1 7001
