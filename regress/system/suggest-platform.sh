#!/bin/bash
# The suggestion has none of the platform's hosts, and nothing that the profile
# forbids listing.
. regress/harness/system.sh

far_start
profile_zone
work="lookup github.com a.actions.githubusercontent.com
    say tcp other.test 7000"
hosted=(--profile github-hosted)
guard_script "$work" --mode audit "${hosted[@]}"
expect other.test:7000 "$(entries)"
lacks '^#' "$(cat list)"
guard_script "$work" --allowlist list --fail-on-violation "${hosted[@]}"

guard_script "lookup $(account 19)" --mode audit "${hosted[@]}"
expect '' "$(entries)"
matches '^# .*allow_github_artifacts' "$(cat list)"

guard_script "say tcp $(account 7) 7000; say tcp $WIRESERVER 7000" \
    --mode audit "${hosted[@]}"
conforms report guard.json
expect '' "$(entries)"
matches '^# .*allow_github_artifacts' "$(cat list)"
for format in text markdown html annotations; do
	matches "$(account 7).*allow_github_artifacts" \
	    "$(picket report --format $format guard.json | paste -sd ' ')"
done
