#!/bin/bash
# A sandbox reaches only allowed hosts through a proxy.
. regress/harness/sandbox.sh

far_start
web_start allowed.test other.test a.wild.test
serve proxy.py
box --allow "$ALLOWED4:3128 allowed.test *.wild.test" <<-EOF
	curl -ksSf -x $ALLOWED4:3128 https://allowed.test https://a.wild.test
	fails curl -ksSf -x $ALLOWED4:3128 https://other.test
EOF
far_got 'proxy a.wild.test:443'
far_never other.test:443
report 'row("other.test"; "blocked").allow == ["other.test"]'
