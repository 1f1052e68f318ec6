#!/bin/bash
# Under a memory cap, a policy that exceeds a limit is refused, and a worst-case
# policy within the limits is checked. Comparing every pair of rules would take
# hours.
. regress/harness/system.sh

# capped STATUS PYTHON checks a policy with the lines that the expression gives.
capped() {
	python3 -c "print('[filesystem]', *$2, sep='\n')" >p.fence
	(ulimit -v 131072 && exits "$1" picket check p.fence 2>&1) | tail -n 1
}

matches '1 MiB' "$(capped 1 '["#" * 20_000_000]')"
matches '4096 rules' "$(capped 1 '["allow read " + "@system," * 100_000]')"
matches '4095 bytes' "$(capped 1 '["allow read " + "a" * 1_000_000]')"
matches '4096 times' "$(capped 1 '[f"allow read {i}" + "/**/a" * 700 for i in range(6)]')"

for pattern in '"*" + "a" * 230 + f"{i}*"' \
    '"**/" + "a" * (i % 64) + "*" + "a" * (i // 64) + "/" + "a" * 100' \
    '"**/" + "/".join("a*"[i >> b & 1] for b in range(12)) + "/a" * 50'; do
	matches '4096 rules' \
	    "$(capped 0 "['allow read ./' + $pattern for i in range(4096)]")"
done

python3 -c 'print("[network]", *(f"allow host *{a}x{i}*.x.test\ndeny host *{a[:25]}b{i}*.x.test"
    for a in ["a" * 52] for i in range(2048)), sep="\n")' >p.fence
matches '4096 rules' "$(picket check p.fence)"

# picket_read() does not fill the memory from a file that has no end.
printf '%s\n' '[filesystem]' 'allow read @system' >p.fence
prompt=("$SOURCE/$BUILD/example/prompt" p.fence read)
expect "$(cat /etc/passwd)" "$("${prompt[@]}" /etc/passwd)"
matches 'too large' "$(ulimit -v 400000 && exits 1 "${prompt[@]}" /dev/zero 2>&1)"
