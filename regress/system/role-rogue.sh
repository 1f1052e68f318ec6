#!/bin/bash
# Whatever a role sends, it opens no more than the threat model says, and gets
# nothing from the monitor. A channel ends at its first forbidden message, so
# each round leads with another type; ROUNDS=71 has them all. See rogue.c.
. regress/harness/system.sh

# The monitor is frozen meanwhile, or it would clear the evidence away.
round() {
	local before after line

	guard_start --allow allowed.test:7000 --allow 198.51.100.30:7001
	# The probe starts late, and must not be frozen along.
	await pgrep -u 65524 >/dev/null
	freeze "$(role_pid monitor)"
	before=$(nft -s list ruleset 2>/dev/null)
	echo "$2 $RANDOM" >&"$orders"
	read -rt 20 -u "$replies" line || fail "$1's peers took all of round $2"
	expect sent "$line"
	after=$(nft -s list ruleset 2>/dev/null)
	if [ "$1 $2" = 'resolver 0' ]; then
		expect "$OTHER4 tcp 7000" "$(grants | cut -d ' ' -f 1-3)"
	elif [ "$before" != "$after" ]; then
		fail "$1 changed the firewall: $(diff <(echo "$before") - <<<"$after")"
	fi
	fails job say udp $OTHER4 7000 2>/dev/null
	thaw
	exits 125 guard_wait
	lacks '^::' "$(guard_log)"
}

far_start
mkfifo "$STATE"/{orders,replies}
exec {orders}<>"$STATE/orders" {replies}<>"$STATE/replies"
RANDOM=${SEED:-1}
for role in dnsd flowd auditd resolver; do
	helper=$STAGE/libexec/picket/picket-$role
	mv "$helper" "$helper.real"
	printf '%s\n' '#!/bin/sh' \
	    "exec $STAGE/regress/rogue <$STATE/orders >$STATE/replies" >"$helper"
	chmod +x "$helper"
	for ((n = 0; n < ${ROUNDS:-10}; n++)); do
		round $role "$n"
	done
	mv "$helper.real" "$helper"
done

await not pgrep -r R,S,D -x rogue >/dev/null
echo end >&"$replies"
expect end "$(head -n 1 <&"$replies")"
fails test -e ran
far_never "other.test|$OTHER4"
clean
