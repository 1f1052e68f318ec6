#!/bin/sh
# usage: announce.sh OWNER/REPOSITORY D
#
# Step 5. Verifies what was published, and only then gives out the pin.
# shellcheck source=mk/release/lib.sh
. "$(dirname "$0")/lib.sh"

repository=$1
tag=$(tag_of HEAD)
commit=$(sh "$HERE/verify.sh" "$repository" "$tag")
[ "$commit" = "$2" ] || die "$tag is not the commit that passed acceptance"

cat >"$work/notes" <<END
\`\`\`yaml
- uses: $repository@$commit # $tag
\`\`\`
$(changes_of HEAD)
END
gh release edit "$tag" --repo "$repository" --latest --notes-file "$work/notes"
