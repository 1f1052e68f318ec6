#!/bin/bash
# Audit mode answers every query type, ignores the wildcard budget, and lets the
# job query other servers.
. regress/harness/system.sh

far_start
zone <<EOF
other.test 60 TXT words
other.test 60 HTTPS 0x000100
other.test 60 CAA 0x000569737375653b
20.100.51.198.in-addr.arpa 60 PTR other.test
*.wild.test 60 A $ALLOWED4
EOF
guard_start --mode audit --allow '*.wild.test:7000' --wildcard-budget 1
expect '"words"' "$(job lookup other.test TXT)"
expect '1 .' "$(job lookup other.test HTTPS)"
expect '0 issue ";"' "$(job lookup other.test CAA)"
expect other.test. "$(job lookup -x $OTHER4)"
expect NXDOMAIN "$(job rcode none.test)"
reaches tcp a.wild.test 7000
reaches tcp b.wild.test 7000
expect $OTHER4 "$(job lookup @$THIRD4 other.test)"
far_got "dns udp $THIRD4 other.test A"

# The job's own bytes reach the server, also while dnsd does not run.
job lookup +noedns CaSe.test >/dev/null
far_got 'dns udp [^ ]+ [^ ]+ A [0-9a-f]+43615365[0-9a-f]+'
freeze "$(role_pid dnsd)"
expect $OTHER4 "$(job lookup other.test)"
thaw
guard_stop
report 'row("b.wild.test"; "would_block").reason == "wildcard_budget"'
report "row(\"$THIRD4\"; \"would_block\").activities[0].port == 53"

# A program's own server opens nothing in block mode, so its addresses are listed.
zone <<<"own.test 60 A 198.18.5.1"
suggests "198.18.5.1:7000 own.test udp://$THIRD4:53" \
    "say tcp \$(lookup @$THIRD4 own.test) 7000"

# An audit starts without a resolver, which block mode refuses to do.
: >/etc/resolv.conf
guard --mode audit -- true
exits 125 guard -- true
