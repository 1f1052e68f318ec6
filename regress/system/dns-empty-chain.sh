#!/bin/bash
# A chain without addresses grants nothing, not even its alias.
. regress/harness/system.sh

far_start
zone <<EOF
bare.wild.test 60 CNAME text.cdn.test
text.cdn.test 60 TXT words
gone.wild.test 60 CNAME gone.cdn.test
full.wild.test 60 CNAME other.test
EOF
guard_start --allow '*.wild.test:7000'
expect NOERROR "$(job rcode bare.wild.test)"
expect NXDOMAIN "$(job rcode gone.wild.test)"
expect '' "$(grants)"
expect REFUSED "$(job rcode text.cdn.test)"
expect REFUSED "$(job rcode gone.cdn.test)"
reaches tcp full.wild.test 7000
