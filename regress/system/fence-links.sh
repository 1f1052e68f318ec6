#!/bin/bash
# No link, rename or change of directory lets a file escape an ask or deny rule.
. regress/harness/fence.sh

mkdir -p data/keys tools way /tmp/private
echo text | tee data/plain data/keys/key /tmp/private/file >/dev/null
ln -s data/keys keys
policy 'allow read ./**' 'allow write ./**' 'ask read ./keys/**'
fenced 'cat data/plain'
denied 'cat keys/key'

# An earlier run left links that make a deny rule resolve to the folder that
# contains them.
ln -s /tmp/private planted
ln -s way ci
ln -s .. way/scripts
policy 'allow write ./**' 'deny write ./ci/scripts/**' 'allow read ./planted/**, ./data/**'
fenced 'cat data/plain'
denied 'cat /tmp/private/file'

# Like most tools that a user installs, these are not on the PATH that sudo
# sets.
cp /bin/true tools/deploy
cp /bin/true tools/build
policy 'allow read ./**'
echo 'ask command deploy' >>p.fence
fenced tools/build
denied tools/deploy
matches '^ask' "$(exits 3 picket check p.fence command ./tools/deploy .)"

# A move must not make a write-protected file writable under another name.
mkdir -p tree/kept free
echo text | tee tree/kept/file free/file >/dev/null
policy 'allow read ./**' 'allow write ./**' 'allow delete ./**' 'deny write ./tree/kept/**'
fenced 'perl -e "rename q(free), q(moved) or die \$!"'
denied 'perl -e "rename q(tree/kept/file), q(file) or die \$!"'
denied 'perl -e "rename q(tree), q(other) or die \$!"'
