#!/bin/bash
# Short names and the names in /etc/hosts work in a sandbox.
. regress/harness/sandbox.sh

far_start
web_start nexus.corp.test
echo 'search corp.test' >>/etc/resolv.conf
echo '198.18.7.1 build.test tenant.test' >>/etc/hosts
zone <<<"*.corp.test 60 A $OTHER4"
box --allow 'nexus:443 wiki.corp.test build.test' <<-'EOF'
	for name in nexus wiki build.test; do
		curl -ksSf -o /dev/null https://$name/
	done
	fails curl -ksSf https://mail/
	fails curl -ksSf https://tenant.test/
EOF
far_never 'mail[^ ]*|tenant.test'
report 'row("build.test"; "allowed") and row("nexus.corp.test"; "allowed")'
