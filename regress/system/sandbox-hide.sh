#!/bin/bash
# A hidden file looks empty and cannot be changed, and git never records it so.
. regress/harness/sandbox.sh

as_user sh -ec 'git init -q; mkdir keys; echo KEY=secret | tee .env .env.local .env.prod keys/a a
    printf ".env*\nkeys\n" >.gitignore
    git add .; git config user.name a; git config user.email a@b.test; git commit -qm x'
cat >../p.fence <<'END'
[filesystem]
hide read ./.env*, ./keys, ./missing
deny read ./.env.prod
END
options=(--network none --policy ../p.fence --policy-at-workspace)

for persist in '' --persist; do
	box "${options[@]}" $persist <<-'END'
		expect '' "$(cat .env .env.local; sudo cat .env; git status -s)"
		[[ -f .env && ! -e missing ]]
		fails sudo tee .env </dev/null
		fails sudo rm .env
		fails sudo mv .env moved
		fails sudo cat .env.prod
		fails sudo rm .env.prod
		fails sudo ls keys
		expect KEY=secret "$(<a)"
	END
done
expect KEY=secret "$(<.env)"
box "${options[@]}" <<<'echo b >>a; git commit -qam all'

as_user git add -f .env.local
unboxed 'p.fence:2.*\.env\.local' "${options[@]}"
