# shellcheck shell=sh disable=SC2034
# What the steps of a release share; see docs/releasing.md. M is the source
# commit, and D the commit that adds the bundle to it.
set -eu
export LC_ALL=C

HERE=$(cd "$(dirname "$0")" && pwd)
MANIFEST=SHA256SUMS
MANIFEST_SCHEMA=1
RECORD=action-release.json
SIGNERS=$HERE/signers
WORKFLOW=.github/workflows/release.yml

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# like TEXT PATTERN
like() {
	[ "$(printf '%s\n' "$1" | grep -m 1 -xE "$2")" = "$1" ] && [ -n "$1" ]
}

# Prints the tag for a commit's version.
tag_of() {
	version=$(git show "$1:VERSION")
	like "$version" '[0-9]+\.[0-9]+\.[0-9]+' ||
	    die "VERSION must be three numbers, as in 1.2.3"
	echo "v$version"
}

# Prints the section of a commit's change log that is about its version.
changes_of() {
	git show "$1:CHANGELOG.md" | awk -v version="$(git show "$1:VERSION")" '
		/^## / { inside = $2 == version; next }
		inside'
}

# Prints the fingerprint of the listed key that signed a commit.
signer_of() {
	signature=$(git -c "gpg.ssh.allowedSignersFile=$SIGNERS" \
	    show -s --no-show-signature --format='%G? %GF' "$1")
	like "$signature" 'G SHA256:.+' ||
	    die "$1 is not signed by a key in mk/release/signers"
	echo "${signature#G }"
}

# check_commit D M: D is signed, and is M with the bundle and nothing else.
check_commit() {
	[ "$(git show -s --no-show-signature --format=%P "$1")" = "$2" ] ||
	    die "the parent of $1 is not $2 alone"
	signer_of "$1" >/dev/null

	git diff-tree -r --no-renames "$2" "$1" >"$work/changes"
	! grep -vP "^:000000 100(644|755) \S+ \S+ A\t($MANIFEST|bundle/[\w./-]+)\$" \
	    "$work/changes" >&2 || die "$1 does more than add the bundle"

	# Read the blobs, since git attributes could make a checkout differ.
	git show "$1:$MANIFEST" >"$work/listed"
	while read -r digest path; do
		[ "$(git cat-file blob "$1:$path" | sha256sum)" = "$digest  -" ] ||
		    die "$path does not match $MANIFEST"
	done <"$work/listed"
	cut -c67- "$work/listed" >"$work/paths"
	git ls-tree -r --name-only "$1" bundle >"$work/bundled"
	! grep -vxFf "$work/paths" "$work/bundled" >&2 ||
	    die "$1 has a file that $MANIFEST does not list"
}
