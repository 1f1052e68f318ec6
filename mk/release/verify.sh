#!/bin/sh
# usage: verify.sh [--rebuild] OWNER/REPOSITORY [TAG]
#
# Downloads a release, by default the latest, and prints the commit to pin if
# every check passes. --rebuild also builds its source, and compares the bytes.
# shellcheck source=mk/release/lib.sh
. "$(dirname "$0")/lib.sh"

rebuild=false
[ "${1-}" != --rebuild ] || { rebuild=true && shift; }
if [ $# -gt 2 ] || ! like "${1-}" '\w[-_.[:alnum:]]*/[-_.[:alnum:]]+'; then
	echo "usage: verify.sh [--rebuild] OWNER/REPOSITORY [TAG]" >&2
	exit 2
fi
for program in gh git jq ssh-keygen; do
	command -v $program >/dev/null || die "this needs $program"
done
repository=$1
tag=${2:-$(gh release view --repo "$repository" --json tagName --jq .tagName)}
like "$tag" 'v[0-9]+\.[0-9]+\.[0-9]+' || die "a tag is written like v1.2.3"
assets=$work/assets

recorded() {
	jq -r "$1" "$work/$RECORD"
}

download() {
	gh release download "$tag" --repo "$repository" --dir "$assets"
	mv "$assets/$RECORD" "$work" || die "$tag has no $RECORD"
	git init -q "$work/clone"
	cd "$work/clone"
	git fetch -q --no-tags "https://github.com/$repository" \
	    refs/heads/main:refs/remotes/main "refs/tags/$tag:refs/tags/$tag"
}

check_record() {
	[ "$(recorded '[.schema_version, .manifest.schema_version] | @csv')" = \
	    "1,$MANIFEST_SCHEMA" ] || die "$RECORD has a schema that this cannot read"
	source=$(recorded .source_commit)
	commit=$(recorded .action_commit)
	like "$source $commit" '[0-9a-f]{40} [0-9a-f]{40}' ||
	    die "$RECORD does not name two commits"
	recorded '.checksums | to_entries | sort_by(.key)[] | "\(.value)  \(.key)"' \
	    >"$work/checksums"
	(cd "$assets" && sha256sum -- *) | cmp -s - "$work/checksums" ||
	    die "the assets do not match the checksums in $RECORD"
}

check_history() {
	[ "$(git rev-parse "refs/tags/$tag")" = "$commit" ] ||
	    die "$tag has moved: it does not point at $commit"
	git merge-base --is-ancestor "$source" refs/remotes/main ||
	    die "$source is not on main"
	[ "$(tag_of "$source") v$(recorded .version)" = "$tag $tag" ] ||
	    die "$tag is the release of another version"
	check_commit "$commit" "$source"
	[ "$(recorded '.signer | "\(.key) \(.workflow)"')" = \
	    "$(signer_of "$commit") $repository/$WORKFLOW" ] ||
	    die "$RECORD names another signer"
}

# The manifest is one of the assets, so this covers each byte of the bundle.
check_attestations() {
	git show "$commit:$MANIFEST" | cmp -s - "$assets/$MANIFEST" ||
	    die "$commit holds another bundle than the one that was published"
	# --signer-workflow would take any name that starts like ours.
	identity=https://github.com/$repository/$WORKFLOW@refs/heads/main
	for asset in "$assets"/*; do
		gh attestation verify "$asset" --repo "$repository" \
		    --cert-identity "$identity" \
		    --source-ref refs/heads/main --source-digest "$source" \
		    --deny-self-hosted-runners >&2 ||
		    die "${asset##*/} is not attested as built from $source"
	done
}

check_rebuild() {
	git checkout -q "$source"
	make dist >&2
	diff "$assets/$MANIFEST" "build/action/$MANIFEST" >&2 ||
	    die "the source builds to other bytes here; compare the SBOMs' versions"
}

download
check_record
check_history
check_attestations
! $rebuild || check_rebuild
echo "$tag is built from $source. Pin $repository@$commit" >&2
echo "$commit"
