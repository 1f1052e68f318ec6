#!/bin/bash
# On seeded random policies, the kernel enforces what the library says.
. regress/harness/system.sh

no_terminal
library=$(cd "$SOURCE" && realpath "$BUILD/lib/libpicket.so")
agree=(python3 -ISB "$HARNESS/agree.py")
for seed in {1..45}; do
	mkdir "$WORK/$seed" && cd "$WORK/$seed"
	"${agree[@]}" make "$seed"
	chown -R "$ACCOUNT:" .
	"${agree[@]}" expect "$library" >expected
	picket exec --policy p.fence -- "${agree[@]}" try >got 2>log
	diff expected got || fail "seed $seed: $(cat p.fence log)"
done
for outcome in {0..3}' .* '{True,False}; do
	[ "$(cat "$WORK"/*/got | grep -c "^$outcome")" -gt 50 ] ||
	    fail "too few cases of $outcome"
done
