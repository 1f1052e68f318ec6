#!/bin/sh
# usage: publish.sh OWNER/REPOSITORY FOLDER D
#
# Step 4. Tags D, which has passed acceptance, and publishes the assets in
# FOLDER with their record. The notes hold no pin yet.
# shellcheck source=mk/release/lib.sh
. "$(dirname "$0")/lib.sh"

repository=$1 assets=$2/assets commit=$3
source=$(git rev-parse HEAD)
tag=$(tag_of "$source")

git fetch -q origin "$commit"
check_commit "$commit" "$source"
git show "$commit:$MANIFEST" | cmp -s - "$assets/$MANIFEST" ||
    die "$commit holds another bundle than the one that was built"
key=$(signer_of "$commit")

(cd "$assets" && sha256sum -- *) | jq -Rn --arg version "${tag#v}" \
    --arg source "$source" --arg commit "$commit" --arg key "$key" \
    --arg manifest $MANIFEST --argjson schema $MANIFEST_SCHEMA \
    --arg workflow "$repository/$WORKFLOW" '{
	schema_version: 1,
	version: $version,
	source_commit: $source,
	action_commit: $commit,
	checksums: [inputs | {key: .[66:], value: .[:64]}] | from_entries,
	manifest: {path: $manifest, schema_version: $schema},
	signer: {key: $key, workflow: $workflow}
}' >"$work/$RECORD"

git push -q origin "$commit:refs/tags/$tag" ||
    die "cannot make the tag $tag, and a tag is never moved"
git push -q origin ":refs/heads/candidate/$source"

# Publishing comes last, since it is the one step that cannot be repeated.
changes_of "$source" >"$work/notes"
gh release create "$tag" --repo "$repository" --verify-tag --latest=false \
    --title "Picket ${tag#v}" --notes-file "$work/notes" \
    "$work/$RECORD" "$assets"/*
