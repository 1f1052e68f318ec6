#!/bin/bash
# No number of denials pushes a rule's hit out of the report or the summary.
# Crowded folders are folded into one row each.
. regress/harness/fence.sh

mkdir -p work/{few,many} elsewhere/{1..300}
touch work/.env work/id work/few/{1..3} work/many/{1..1500} elsewhere/{1..300}/f lone
policy 'allow read ./work/**' 'deny read ./work/.env' \
    'deny read ./work/id, ./work/few/*, ./work/many/*'

# count PATH is a jq filter for the counts of the rows with that target.
count() {
	echo "[.denials[] | select(.target == \"$WORK/$1\") | .count]"
}

out=$(exits 1 guard --policy p.fence -- \
    cat lone elsewhere/*/f work/few/* work/.env 2>&1)
matches "denied: read $WORK/work/.env" "$out"
report "$(count work/.env) == [1] and $(count work/few/2) == [1] and
    $(count lone) == [1] and .denials[0].reason == \"rule\" and
    $(count 'elsewhere/**')[0] + .omissions.denials == 300"

exits 1 guard --policy p.fence -- \
    cat work/id work/many/* work/few/* work/.env 2>/dev/null
report "$(count work/.env) == [1] and $(count work/id) == [1] and
    $(count work/few/2) == [1] and $(count 'work/many/**') == [1500]"
/usr/bin/python3 -B "$HARNESS/conform.py" "$SOURCE/docs/schemas" report guard.json
clean
