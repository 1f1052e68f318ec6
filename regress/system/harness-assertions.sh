#!/bin/bash
# Each assertion passes what it should, and fails a test whose command or
# pattern is broken. The same holds for the copy of them inside a sandbox.
. regress/harness/sandbox.sh

HELPERS='
fails_midway() { false; echo x; }
fails_inside() { local text=$(false); echo x; }
tolerant() { local text; text=$(false) || :; false || :; echo x; }
misspelt() { no-such-command; false; }
subshell() (false)
wants_x() { expect x "$1"; }
is_empty() { expect "" "$($1)"; }
'

# Each line is a script that must pass, " ### ", and one that must fail.
cat >cases <<'END'
expect a a ### expect a b
expect a 'a' ### expect a a b
expect '' "$(true)" ### expect '' "$(false)"
expect '' "$( (false) || :)" ### expect '' "$( (false); true)"
expect '' "$({ true; } | cat)" ### expect '' "$({ false; } | cat)"
x=$(expect '' "$(</dev/null)") ### x=$(expect '' "$(</missing)")
expect '' "$(/bin/true)" ### expect '' "$(/bin/false)"
expect '' "$(exit 0)" ### expect '' "$(exit 1)"
expect '' "$( (true) )" ### expect '' "$( (false) )"
expect '' "$(true)$(true)" ### expect '' "$(false)$(true)"
expect "$(true)" "$(true)" ### expect "$(false)" "$(true)"
expect '' "$(true | cat)" ### expect '' "$(false | cat)"
expect '' "$(true; true)" ### expect '' "$(false; true)"
expect '' "$(cd / && true)$(true)" ### expect '' "$(cd /missing && true)$(true)"
expect '' "$(echo "$(true)")" ### expect '' "$(echo "$(false)")"
expect '' "$(</dev/null)" ### expect '' "$(</missing)"
expect '' "$(</dev/null)$(true)" ### expect '' "$(</missing)$(true)"
expect x "$(tolerant)" ### expect x "$(fails_midway)"
expect x "$(tolerant | cat)" ### expect x "$(fails_midway | cat)"
expect x "$(tolerant)" ### expect x "$(fails_inside)"
expect '' "$(false || :)" ### expect '' "$(false || false)"
expect '' "$(exits 1 false)" ### expect '' "$(exits 2 false)"
expect '' "$(fails false)" ### expect '' "$(fails true)"
A=1 B=2 expect '' "$(true)" ### A=1 B=2 expect '' "$(false)"
wants_x "$(echo x)" ### wants_x "$(echo x; false)"
is_empty true || : ### is_empty false || :
await is_empty true ### await is_empty false
: "$(is_empty true)" ### : "$(is_empty false)"
is_empty true | cat ### is_empty false | cat
expect '' "$(true)" | cat ### expect '' "$(false)" | cat
matches a a ### matches a b
matches '\(' '(' ### matches '(' '('
matches a "$(echo a)" ### matches a "$(echo a; false)"
lacks a b ### lacks a a
lacks a 'b c' ### lacks a b a
lacks '\(' a ### lacks '(' a
lacks x "$(cat /dev/null)" ### lacks x "$(cat /missing)"
lacks x "$(</dev/null)" || : ### lacks x "$(</missing)" || :
between 1 3 3 ### between 1 3 4
between 0 3 0 ### between 0 3 ''
word=1; between 0 3 $word ### word=1; between 0 3 word
between 1 3 "$(echo 2)" ### between 1 3 "$(echo 2; false)"
exits 1 false ### exits 1 true
fails false ### fails true
fails /bin/false ### fails /missing
fails subshell ### fails misspelt
fails test -e "$(echo /missing)" ### fails test -e "$(false)"
not false ### not true
not /bin/false ### not /etc/passwd
await not false ### await not no-such-command
text=$(false) || : ### text=$(false)
text=$(subshell "$(true)") || : ### text=$(subshell "$(false)") || :
false && :; expect a a ### false && :; expect '' "$(false)"
[[ ab =~ a(b) ]]; expect "$(echo b)" "${BASH_REMATCH[1]}" ### expect b "$(echo a)"
sleep 9 & kill $!; wait; expect '' "$(true)" ### sleep 9 & kill $!; expect '' "$(false)"
expect '' "$({ false; } & wait)" ### expect '' "$({ false; } & wait $!)"
END

# run_cases PRELUDE runs each script in a shell of its own, after the prelude.
run_cases() {
	local line

	while read -r line; do
		bash -c "$1 ${line% ### *}" </dev/null || fail "failed: $line"
		bash -nc "${line#* ### }"
		! bash -c "$1 ${line#* ### }; exit 0" </dev/null 2>/dev/null ||
		    fail "passed: $line"
	done <cases
}
run_cases "$(assertions) $HELPERS"

# The sandbox has the same prelude.
in_sandbox() { box --network none; }
in_sandbox <<<'expect "" "$(true)$(true)"; lacks "\(" a; not false'
for script in 'expect "" "$(false)$(true)"' 'lacks "(" a' 'not /missing'; do
	fails in_sandbox <<<"$script; exit 0"
done

# A background job is killed while it waits for a substitution, which fails.
mkfifo started resume ended
(expect '' "$(exec 3>ended; : >started; : <resume; false)") &
exec 3<ended
: <started
kill -KILL $!
wait $! || :
: >resume
cat <&3

# These helpers read the far host's log.
far_start
probe() {
	bash -c "$(assertions; declare -p STATE FAR4; declare -f far_{mark,log,never} queries)
	    $1"
}
probe 'far_never "\("; expect 0 "$(queries "\(")"'
exits 1 probe 'far_never "("'
exits 1 probe 'far_never "x$(false)"'
exits 1 probe 'expect "" "$(queries "(")"'
