#!/bin/bash
# A refused name under a search domain does not exist, so the search goes on.
. regress/harness/system.sh

far_start
echo 'search corp.test lan.test' >>/etc/resolv.conf
zone <<<"db.lan.test 60 A $OTHER4"
guard_start --allow db.lan.test:7000
expect NXDOMAIN "$(job rcode db.corp.test)"
expect NXDOMAIN "$(job rcode other.test.lan.test)"
expect REFUSED "$(job rcode other.test)"
expect REFUSED "$(job rcode db.xcorp.test)"
reaches tcp db 7000
far_never '[^ ]*corp.test|other.test[^ ]*'
