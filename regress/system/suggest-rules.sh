#!/bin/bash
# The suggestion keeps what was used, drops the rest, and takes presets.
. regress/harness/system.sh

unused() {
	sed -n 's/^# never used: //p' list | paste -sd ' '
}

far_start
zone <<EOF
*.wild.test 60 A 198.18.0.7
*.org 60 A 198.18.0.8
*.com 60 A 198.18.0.9
EOF
cat >policy <<EOF
allowed.test:7000 allowed.test:7001 idle.test *.wild.test:7000 *.idle.test
198.18.1.0/24:7000 198.18.2.2:7000 @pypi @maven 198.18.0.0/15:22 *.github.io
EOF
work='say tcp allowed.test 7000; say tcp a.wild.test 7000
    say tcp 198.18.1.1 7000; lookup pypi.org'
suggests '*.wild.test:7000 198.18.1.0/24:7000 @pypi allowed.test:7000' \
    "$work" --allowlist policy
expect '*.github.io *.idle.test 198.18.0.0/15:22 198.18.2.2:7000 @maven'\
' allowed.test:7001 idle.test' "$(unused)"
report '.policy.rules | map(select(.risk) | [.entry, .risk]) ==
    [["*.github.io", "open_wildcard"], ["198.18.0.0/15:22", "broad_network"]]'
conforms report guard.json
for format in text markdown html; do
	page=$(picket report --format $format guard.json)
	matches '\*\.github\.io.*strangers can register' "$page"
	matches '[Nn]ever used' "$page"
done
# Block mode sees which addresses were used, but for a name it sees only the
# query.
guard_script "$work" --allowlist policy
matches ' 198.18.1.0/24:7000 .* allowed.test:7001$' "$(entries)"
matches 198.18.2.2:7000 "$(unused)"

# A preset is suggested if at least half of its hosts are needed, and it opens
# no unneeded host that accepts uploads.
suggests '@pypi' 'lookup pypi.org files.pythonhosted.org'
suggests 'pypi.org' 'lookup pypi.org'
suggests '@pypi' 'lookup pypi.org' --allow @pypi
suggests '@github' 'lookup github.com api.github.com codeload.github.com'
suggests 'codeload.github.com github.com raw.githubusercontent.com' \
    'lookup github.com raw.githubusercontent.com codeload.github.com'

# Across the jobs of a matrix, an entry is unused only if none of them used it.
matrix=(--mode audit --allow allowed.test:7000 --allow idle.test)
GUARD=one guard_script 'lookup pypi.org other.test' "${matrix[@]}"
GUARD=two guard_script 'say tcp allowed.test 7000
    lookup files.pythonhosted.org other.test' "${matrix[@]}"
expect '@pypi allowed.test:7000 other.test' "$(entries one.json two.json)"
expect idle.test "$(unused)"
picket report --format json one.json two.json >guard.json
report '(.merged | length) == 2 and row("other.test"; "would_block").count == 2'
conforms report guard.json
expect "$(entries one.json two.json)" "$(entries)"
