#!/bin/bash
# git passes with the list from its audit.
. regress/harness/system.sh

far_start
mirror_start https://files.test:8443
export GIT_CONFIG_NOSYSTEM=1 GIT_SSL_CAINFO=$STATE/cert.pem
(
	git init -q -b main "$FILES/project"
	cd "$FILES/project"
	echo words >README
	git add README
	git -c user.name=tester -c user.email=tester@allowed.test commit -qm Start
	git update-server-info
)

suggests 'files.test:8443 registry.test' 'rm -rf project
    git clone -q https://registry.test/project/.git; grep words project/README'
