#!/bin/bash
# Reading a denied file or folder is an error, and git takes neither for emptied
# or deleted.
. regress/harness/sandbox.sh

as_user sh -ec 'git init -q; mkdir keys; echo KEY=sample | tee .env.example keys/a a
    git add .; git config user.name a; git config user.email a@b.test; git commit -qm x'
echo secret >/etc/token
printf '[filesystem]\ndeny read ./.env*, ./keys, /etc/token\n' >../p.fence
options=(--network none --policy ../p.fence --policy-at-workspace)

for persist in '' --persist; do
	box "${options[@]}" $persist <<-'END'
		for as in '' sudo; do
			for path in .env.example keys/a /etc/token; do
				$as chmod 777 $path keys 2>/dev/null || :
				matches 'Permission denied' "$(exits 1 $as cat $path 2>&1)"
			done
			matches 'Permission denied' "$(exits 2 $as ls keys 2>&1)"
			expect KEY=sample "$($as cat a)"
		done
	END
done

box "${options[@]}" <<'END'
	echo b >>a
	lacks '^.D' "$(git status -s)"
	lacks '^-KEY' "$(git diff || :)"
	fails git commit -qam all
	fails git add -A
	fails git stash
	git commit -qm one a
	expect a "$(git show --name-only --format=)"
END

printf '[filesystem]\ndeny read ./keys/**\n' >../p.fence
box "${options[@]}" <<'END'
	echo b >>a
	git commit -qam all
	expect a "$(git show --name-only --format=)"
END

printf '[filesystem]\ndeny read ./**\n' >../p.fence
unboxed 'denies reading the workspace' "${options[@]}"

for tier in worker diagnostic; do
	box --policy "$TIERS/$tier.fence" <<-'END'
		expect '' "$(git status -s)"
		echo b >>a
		git commit -qam all
		expect 'a KEY=sample' "$(git show --name-only --format=) $(<.env.example)"
	END
done
expect '' "$(box --policy $TIERS/reviewer.fence <<<'git status -s')"
