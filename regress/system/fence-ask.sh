#!/bin/bash
# The user approves one operation at a time, and is never asked past a deny.
. regress/harness/system.sh

# asking ANSWER,... SCRIPT
asking() {
	python3 "$HARNESS/answer.py" "$1" picket exec --policy p.fence -- sh -c "$2"
}

mkdir play
echo text | tee play/{a,b,kept,private} >/dev/null
cat >p.fence <<'END'
[filesystem]
allow read @system, ./play/**
ask read ./play/private
ask write ./play/**
ask delete ./play/**
deny delete ./play/kept
[process]
allow command sh, cat, unlink, env
ask command id
allow scope ./**
END
chown -R "$ACCOUNT:" .

out=$(asking y,n 'unlink play/a; unlink play/b; unlink play/kept; :')
expect 2 "$(grep -c 'line 5 asks: delete .*/play/[ab]?' <<<"$out")"
expect 'b kept private' "$(cd play && echo *)"

out=$(asking y,n 'cat play/private; cat play/private; cat play/b')
expect 2 "$(grep -c ^text <<<"$out")"
matches 'private: Permission denied' "$out"

out=$(asking y,n 'echo new >play/c; echo new >play/b; echo fine >/dev/tty')
expect 'new text' "$(cat play/c play/b | paste -sd ' ')"
matches ^fine "$out"

out=$(asking y,n "id -u; env id '"$'\e'"[2J'; :")
matches "run /usr/bin/id in $WORK, with arguments \"-u\"" "$out"
matches "^$ACCOUNT_ID" "$out"
matches 'arguments "\\x1b\[2J"' "$out"
expect 2 "$(grep -c asks: <<<"$out")"

# An interrupt from the terminal reaches the command once, and does not reach
# the seccomp supervisor.
out=$(asking $'\x03' 'trap "echo caught; exit" INT; echo "[y/N]"; while :; do :; done')
expect 1 "$(grep -c caught <<<"$out")"

no_terminal
exits 1 guard --policy p.fence -- unlink play/b
report 'any(.denials[]; .reason == "not_approved" and .line == 5)'
clean
