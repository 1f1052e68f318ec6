#!/bin/bash
# verify.sh passes a release, and catches each change made to it afterwards.
. regress/ship/hub.sh

build
D=$(release commit "$OUT" <../key)
release publish owner/picket "$OUT" "$D"
release announce owner/picket "$D"
cp -a "$HUB" ../good

# refused PATTERN, and puts the release back as it was.
refused() {
	caught "$1" verify owner/picket v1.2.3
	rm -rf "$HUB"
	cp -a ../good "$HUB"
}

record() {
	jq "$1" "$RELEASE/assets/action-release.json" >../record
	mv ../record "$RELEASE/assets/action-release.json"
}

# forge SCRIPT KEY PARENT... releases D as the script changes it, with a tag and
# a record that agree.
forge() {
	local commit parents=("${@:3}")

	git checkout -q "$D"
	bash -ec "$1"
	git add -A
	commit=$(git -c gpg.format=ssh commit-tree "-S$WORK/$2" -m Forged \
	    "${parents[@]/#/-p}" "$(git write-tree)")
	git checkout -qf main
	git push -qf origin "$commit:refs/tags/v1.2.3"
	record ".action_commit = \"$commit\""
}

expect "$D" "$(release verify owner/picket v1.2.3)"
expect "$D" "$(release verify --rebuild owner/picket)"
SALT=other caught 'builds to other bytes' verify --rebuild owner/picket
exits 2 release verify --repo 2>/dev/null
caught 'like v1.2.3' verify owner/picket main

CHANGE='echo x >>bundle/x64/bin/picket'
RELIST='sha256sum action.yml bundle/x64/bin/picket >SHA256SUMS'
forge "$CHANGE" key "$M"
refused 'picket does not match SHA256SUMS'
forge "$CHANGE; $RELIST" key "$M"
refused 'another bundle than the one that was published'
forge "$CHANGE; $RELIST; cp SHA256SUMS $RELEASE/assets" key "$M"
record ".checksums.SHA256SUMS = \"$(sha256sum <"$RELEASE/assets/SHA256SUMS" |
	cut -c1-64)\""
refused 'SHA256SUMS is not attested'

forge 'touch bundle/extra' key "$M"
refused 'does not list'
for change in 'touch extra' 'echo x >>GNUmakefile' 'rm CHANGELOG.md' \
    'ln -s /bin/sh bundle/link'; do
	forge "$change" key "$M"
	refused 'does more than add the bundle'
done

forge : key "$M^"
refused 'the parent of'
forge : key "$M" "$M^"
refused 'the parent of'
forge : stranger "$M"
refused 'not signed by a key'
git push -qf origin "$M^:refs/heads/main"
refused 'is not on main'

git push -qf origin "$M:refs/tags/v1.2.3"
refused 'v1.2.3 has moved'

echo x >>"$RELEASE/assets/picket.deb"
refused 'do not match the checksums'
touch "$RELEASE/assets/extra"
refused 'do not match the checksums'
sed -i "s/$M/$D/" "$HUB/attested"
refused 'not attested as built from'
record '.version = "1.2.2"'
refused 'another version'
record '.signer.key = "SHA256:other"'
refused 'another signer'
record '.manifest.schema_version = 2'
refused schema
record '.source_commit = "main"'
refused 'does not name two commits'

expect "$D" "$(release verify owner/picket)"
