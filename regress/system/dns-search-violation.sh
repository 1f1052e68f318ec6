#!/bin/bash
# The search domains that a resolver tries before it gets to a listed name are
# not a violation.
. regress/harness/system.sh

far_start
printf '%s\n' 'search corp.test lan.test' 'options ndots:5' >>/etc/resolv.conf
zone <<<"db.lan.test 60 A $OTHER4"
try() {
	guard --fail-on-violation --allow 'db.lan.test:7000 allowed.test:7000' \
	    -- dial-glibc "$1" 7000 hello
}
try db
try allowed.test
exits 123 try mail
report 'row("mail"; "blocked").count > 0'
far_never '[^ ]*corp.test|mail[^ ]*'

# With the default ndots, a name that has a dot is first asked as it is.
sed -i /ndots/d /etc/resolv.conf
zone <<<"db.prod.lan.test 60 A $OTHER4"
guard --fail-on-violation --allow db.prod.lan.test:7000 \
    -- dial-glibc db.prod 7000 hello
exits 123 guard --fail-on-violation --allow '**.lan.test:7000' \
    -- dial-glibc db.prod 7000 hello
