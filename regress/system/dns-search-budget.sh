#!/bin/bash
# The tries of one name under the search domains spend the wildcard budget once.
. regress/harness/system.sh

far_start
printf '%s\n' 'search a.corp.test b.corp.test' 'options ndots:5' >>/etc/resolv.conf
zone <<-EOF
	db.b.corp.test 60 A $OTHER4
	www.wild.test 60 A $OTHER4
	mail.b.corp.test 60 A $OTHER4
EOF
guard_start --allow={'**.corp','*.wild',allowed}.test:7000 --wildcard-budget 2
reaches tcp allowed.test 7000
reaches tcp db 7000
reaches tcp www.wild.test 7000
fails job say tcp mail 7000

# A free try makes no further name free.
expect NXDOMAIN "$(job rcode db.b.corp.test.a.corp.test)"
far_never 'mail[^ ]*|db.b.corp.test.a.corp.test'
guard_stop
report 'row("mail.b.corp.test"; "blocked").reason == "wildcard_budget"'
