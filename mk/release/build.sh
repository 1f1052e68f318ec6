#!/bin/sh
# usage: build.sh FOLDER
#
# Step 1. Builds HEAD, and leaves the bundle in FOLDER/action and what is to be
# attested and published in FOLDER/assets.
# shellcheck source=mk/release/lib.sh
. "$(dirname "$0")/lib.sh"

out=$1
tag=$(tag_of HEAD)
changes_of HEAD | grep -q . || die "CHANGELOG.md has no section \"## ${tag#v}\""
[ -z "$(git ls-tree HEAD bundle $MANIFEST)" ] ||
    die "HEAD holds a bundle; main is for source only"
published=$(git ls-remote origin "refs/tags/$tag")
[ -z "$published" ] || die "$tag is released already; change VERSION"

# Build in fresh clones, which contain nothing but the commit.
for folder in first second/folder; do
	git -c advice.detachedHead=false clone -q . "$work/$folder"
	make -C "$work/$folder" dist
done
built=$work/first/build
diff -r "$built/action" "$work/second/folder/build/action" ||
    die "two builds of one commit differ"
make -C "$work/first" deb dist-sources

mkdir "$out" "$out/assets"
cp -r "$built/action" "$out"
cp "$built/action/$MANIFEST" "$built"/*.deb "$built/third-party-sources.tar" \
    "$out/assets"
