#!/bin/bash
# On seeded random policies, a sandbox reads and writes what libpicket, picket
# check and picket exec do.
. regress/harness/sandbox.sh

no_terminal
library=$(cd "$SOURCE" && realpath "$BUILD/lib/libpicket.so")
for seed in {1..16}; do
	mkdir "$WORK/repo/$seed" && cd "$WORK/repo/$seed"
	cp "$HARNESS/agree.py" .
	agree=(python3 -ISB "$PWD/agree.py" sandbox)
	"${agree[@]}" make "$seed"
	chown -R "$ACCOUNT:" .
	"${agree[@]}" library "$library" >expected
	"${agree[@]}" check "$(type -P picket)" | diff expected - ||
	    fail "check, seed $seed: $(cat p.fence)"
	picket exec --policy p.fence -- "${agree[@]}" try 2>log | diff expected - ||
	    fail "exec, seed $seed: $(cat p.fence log)"

	# A mount covers an unreadable path, so it cannot be written either, and
	# no hidden file shows below it.
	awk '{ folder = $2; sub("/[^/]*$", "", folder) }
	    $3 == "hide" && read[folder] == "deny" { $3 = "deny" }
	    $1 == "read" { read[$2] = $3 }
	    $1 == "write" && read[$2] == "deny" { $3 = "deny" } 1' expected >boxed
	picket sandbox --network none --policy box.fence -- "${agree[@]}" try \
	    </dev/null 2>log | diff boxed - ||
	    fail "sandbox, seed $seed: $(cat box.fence log)"
done
for outcome in {read,write}' .* '{allow,deny} 'read .* hide'; do
	[ "$(cat "$WORK"/repo/*/boxed | grep -c "^$outcome")" -gt 10 ] ||
	    fail "too few cases of $outcome"
done
