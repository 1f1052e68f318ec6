#!/bin/sh
# usage: lint.sh TOOLS
#
# Checks the formatting and types of the Actions' JavaScript, and every workflow:
# the project's and those in the docs.
set -eu

if [ ! -d "$1" ]; then
	echo "skip  lint-action: Node 24 and actionlint need micromamba"
	exit
fi
tools=$(realpath "$1")
PATH=$tools/bin:$PATH
examples=$(mktemp -d)
trap 'rm -r "$examples"' EXIT

sh action/prettier.sh "$tools" --check

echo "TSC action"
CONDA_PREFIX=$tools tsc --project action \
    --typeRoots "$tools/npm/node_modules/@types"

# A block of YAML that starts with "name:" or "on:" is a whole workflow.
awk -v folder="$examples" '
	/^```/ { first = $0 == "```yaml"; file = ""; next }
	first && /^(name|on):/ {
		file = FILENAME "-" FNR ".yml"
		gsub("/", "-", file)
	}
	{ first = 0 }
	file != "" { print >(folder "/" file) }
' README.md docs/*.md

echo "ACTIONLINT"
actionlint .github/workflows/*.yml "$examples"/*.yml
