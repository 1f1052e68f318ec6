#!/bin/bash
# Private addresses, and zones that resolvers like to answer themselves, work.
. regress/harness/system.sh

far_start
names=(db.internal db.test db.corp.local db.home.arpa db.invalid)
for n in "${!names[@]}"; do
	echo "${names[n]} 60 A 10.1.2.$n"
	echo "${names[n]} 60 AAAA fd12::1:$n"
done | zone
guard_start "${names[@]/#/--allow=}"
for n in "${!names[@]}"; do
	expect "10.1.2.$n" "$(job lookup "${names[n]}" | grep -o '10\.1.*')"
	expect "fd12::1:$n" "$(job lookup "${names[n]}" AAAA | grep -o 'fd12.*')"
	matches "^10.1.2.$n tcp 443" "$(grants)"
	matches "^fd12::1:$n tcp 443" "$(grants)"
done
