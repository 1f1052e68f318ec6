#!/bin/bash
# picket check decides by real paths, and finds mistakes and rules that have no
# effect.
. regress/harness/system.sh

mkdir -p real/{src,play,bin} elsewhere evil
cat >real/.fence <<'END'
[filesystem]
allow read ./src/**, ~/notes, ./linked/**, ./bin/*, /usr/**
allow write ./play/**
ask delete ./play/**
deny read ./src/*.key
allow read ./play/planted/**

[process]
allow command not-installed, ls, ./bin/*
ask command rm
deny command tool
allow scope ./play/**

[network]
allow host api.example.com
ask host *.internal.example.com
END
ln -s real/.fence link.fence
ln -s /etc/passwd real/src/out
ln -s ../elsewhere real/linked
ln -s /etc real/play/planted

# says STATUS PATTERN REQUEST...
says() {
	local status=$1 pattern=$2 out

	shift 2
	out=$(exits "$status" picket check link.fence "$@")
	matches "^$pattern" "$out"
}

says 0 'allow .*line 2: allow read ./src/\*\*$' read "$WORK/real/src/a/b.c"
says 0 allow read ./src/a.c
says 0 allow read "$WORK/notes"
says 0 allow read "$WORK/elsewhere/a"
says 1 'deny .*line 5' read src/a.key
says 1 'deny read /etc/passwd: no rule' read src/out
says 1 deny read src/../x
says 1 deny read /etc/group
says 1 deny write src/a.c
says 3 'ask .*line 4' delete play/planted
says 0 allow command not-installed play
says 1 'deny scope' command not-installed src
says 3 ask command rm play/deep
says 0 allow command ./bin/mine play
says 1 'deny .*line 11' command ./bin/tool play
says 1 deny command cat play
cp /bin/true evil/ls
says 0 allow command /bin/ls play
says 1 deny command "$WORK/evil/ls" play
says 0 allow host api.example.com
says 3 ask host a.b.internal.example.com
says 1 deny host example.com
exits 2 picket check link.fence host '*.example.com'
exits 2 picket check link.fence command ls
exits 2 picket check link.fence run ls

matches '^picket: link.fence:6: warning: .*symbolic link' \
    "$(picket check link.fence 2>&1)"
printf '%s\n' '[network]' 'allow host a.test, 192.0.2.0/24' 'deny host *' \
    '[process]' 'allow command ls' '[filesystem]' 'allow read ./real' >idle.fence
out=$(picket check idle.fence 2>&1)
expect 2 "$(grep -c ':2: .*can never apply: line 3' <<<"$out")"
matches ':5: .*scope' "$out"
matches ':7: .*only the folder itself' "$out"

printf '%s\n' '[network]' 'allow host a b' 'allow host ok.test' 'alow' >bad.fence
out=$(exits 1 picket check bad.fence host ok.test 2>&1)
expect '2 4' "$(cut -d: -f3 <<<"$out" | paste -sd ' ')"
iconv -t UTF-16 idle.fence >wide.fence
matches UTF-16 "$(exits 1 picket check wide.fence 2>&1)"
cp idle.fence idle.txt
matches 'end in .fence' "$(exits 1 picket check idle.txt 2>&1)"
matches 'No such file' "$(exits 1 picket check none.fence 2>&1)"
