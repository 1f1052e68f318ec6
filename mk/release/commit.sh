#!/bin/sh
# usage: commit.sh FOLDER <KEY
#
# Step 2. Makes D of HEAD and the bundle in FOLDER, signs it with the SSH key
# on the standard input, pushes it as a candidate, and prints it.
# shellcheck source=mk/release/lib.sh
. "$(dirname "$0")/lib.sh"

source=$(git rev-parse HEAD)
tag=$(tag_of "$source")
(umask 077 && cat >"$work/key")
grep -q . "$work/key" || die "no signing key was given; see docs/releasing.md"

# Artifacts lose their modes on the way between jobs.
cp -r "$1/action" "$work/tree"
find "$work/tree" -type f -exec chmod 644 {} +
find "$work/tree/bundle" -regex '.*/picket\(-[a-z]+\)?' -exec chmod 755 {} +

export GIT_INDEX_FILE="$work/index"
git read-tree "$source"
git --work-tree="$work/tree" -c core.fileMode=true add --force --no-all .
tree=$(git write-tree)

# With M's date and an Ed25519 key, a second attempt makes the same commit.
date=$(git show -s --no-show-signature --format=%cI "$source")
signer=$(awk -v key="$(ssh-keygen -yf "$work/key" | cut -d' ' -f2)" \
    '$3 == key { print $1 }' "$SIGNERS")
[ -n "$signer" ] || die "the signing key is not in mk/release/signers"
commit=$(GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date \
    git -c user.name='Picket release' -c "user.email=$signer" \
    -c gpg.format=ssh commit-tree "-S$work/key" -p "$source" \
    -m "Release ${tag#v}" "$tree")
check_commit "$commit" "$source"

# The push is not forced, so M cannot get a second candidate.
git push -q origin "$commit:refs/heads/candidate/$source"
echo "$commit"
