#!/bin/bash
# A listed name that /etc/hosts defines works, and the report names it.
. regress/harness/system.sh

far_start
web_start build.corp.test
cat >>/etc/hosts <<-EOF
	$OTHER4 Build.corp.test tenant.test # not.test
	$OTHER6 six.test
	198.18.7.1 a.wild.test
	198.18.7.2 b.wild.test
	198.18.7.3 unlisted.test
	224.0.0.9 group.test
EOF
guard_start --allow 'build.corp.test six.test:7000 *.wild.test:7000' \
    --allow 'udp://group.test:7000 not.test:7000' --wildcard-budget 1
job curl -ksSf -o /dev/null https://build.corp.test/
reaches tcp six.test 7000
reaches tcp a.wild.test 7000
reaches tcp b.wild.test 7000
fails job curl -ksSf https://tenant.test/
blocked tcp $OTHER4 7000
blocked tcp 198.18.7.3 7000
lacks 224.0.0.9 "$(grants)"

# The file is read only at the start.
echo '198.18.7.4 late.wild.test' >>/etc/hosts
blocked tcp 198.18.7.4 7000
far_never 'build.corp.test A|six.test|[ab].wild.test'
guard_stop
for name in build.corp.test six.test a.wild.test; do
	report "row(\"$name\"; \"allowed\").count == 1"
done
report 'row("tenant.test"; "blocked").allow | any(. == "tenant.test")'
report 'row("unlisted.test"; "blocked").allow == ["unlisted.test:7000"]'
report '.unresolved | all(. != "six.test")'

suggests 'build.corp.test unlisted.test:7000' \
    'curl -ksSf https://build.corp.test/; say tcp unlisted.test 7000' >/dev/null

# A file that the job could have written opens nothing.
for change in 'chown tester /etc/hosts' 'chmod o+w /etc/hosts' 'chown tester /etc'; do
	$change
	fails guard --allow a.wild.test:7000 -- dial-glibc a.wild.test 7000 secret 2>log
	matches 'not only root can change it' "$(cat log)"
	chown root /etc /etc/hosts
	chmod 644 /etc/hosts
done
far_never secret
