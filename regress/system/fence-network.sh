#!/bin/bash
# In DNS and in the firewall, deny overrides ask and ask overrides allow. There
# is no terminal, so an ask is refused.
. regress/harness/system.sh

no_terminal
far_start
zone <<END
*.wild.test 60 A 198.18.1.1
closed.wild.test 60 A 198.18.0.2
front.wild.test 60 CNAME tracker.wild.test
END
cat >net.fence <<END
[network]
allow host allowed.test:7000, allowed.test:7001, *.wild.test:7000, other.test
allow host 198.18.0.0/30:7000
deny host tracker.wild.test, allowed.test:7001, 198.18.0.2, flag.test
ask host *.in.wild.test
END
guard_start --policy net.fence --allow flag.test
reaches tcp allowed.test 7000
blocked tcp $ALLOWED4 7001
reaches tcp a.b.wild.test 7000
for name in tracker.wild.test a.in.wild.test flag.test; do
	expect REFUSED "$(job rcode $name)"
	far_never $name
done
expect NOERROR "$(job rcode front.wild.test)"
expect REFUSED "$(job rcode tracker.wild.test)"
reaches tcp 198.18.0.3 7000
expect 198.18.0.2 "$(job lookup closed.wild.test)"
blocked tcp 198.18.0.2 7000
expect $OTHER4 "$(job lookup other.test)"
expect "$OTHER4 tcp 443" "$(grants | grep "^$OTHER4 " | cut -d ' ' -f -3)"
guard_stop
report 'row("a.in.wild.test"; "blocked")'

printf '%s\n' '[network]' 'allow host *:7000' 'deny host other.test' >any.fence
guard_start --policy any.fence
reaches tcp allowed.test 7000
expect REFUSED "$(job rcode other.test)"
blocked tcp $OTHER4 7000
guard_stop

printf '%s\n' '[filesystem]' 'allow read /**' >>any.fence
matches 'any.fence:4: .*only \[network\]' \
    "$(exits 1 picket run --user $ACCOUNT --policy any.fence 2>&1)"
chmod 600 net.fence
matches 'Permission denied' \
    "$(exits 125 picket exec --policy net.fence -- true 2>&1)"
clean
