#!/bin/bash
# Picket adds one inet table, and other tables neither change nor overrule it.
. regress/harness/system.sh

far_start
nft -f - <<EOF
table inet theirs {
	chain output {
		type filter hook output priority -500; policy accept;
		accept
	}
}
EOF
before=$(nft list ruleset)
guard_start --allow $ALLOWED4:7000
matches '^picket_[0-9a-f]{12}$' "$(tables)"
expect 2 "$(nft list tables | wc -l)"
reaches tcp $ALLOWED4 7000
blocked tcp $OTHER4 7000
guard_stop
expect "$before" "$(nft list ruleset)"
