#!/bin/bash
# Each form in which actions/checkout leaves credentials stops the start.
. regress/harness/sandbox.sh

HEADER='http.https://github.com/.extraheader'
ADVICE='persist-credentials: false'

# left FILE KEY VALUE writes that git setting, and asserts that it stops the
# start.
left() {
	mkdir -p "${1%/*}"
	git config -f "$@"
	unboxed "$1 holds .*$ADVICE"
	git config -f "$1" --unset "$2"
}

as_user git init -q
left .git/config $HEADER 'AUTHORIZATION: basic eDp5'
left .git/config "includeIf.gitdir:$PWD/.git.path" /tmp/t/git-credentials-1f.config
left .git/config core.sshCommand '"/usr/bin/ssh" -i "/tmp/t/1f" -o CheckHostIP=no'
left .git/config remote.origin.url https://x-access-token:y@github.com/o/r
left .git/config remote.origin.url "https://ghp_$(printf %020000d 0)@github.com/o/r"
left .git/config.worktree $HEADER 'Authorization: Bearer y'
left .git/modules/a/modules/lib/refs/config $HEADER 'AUTHORIZATION: basic eDp5'
left deep/second/.git/config $HEADER 'AUTHORIZATION: basic eDp5'

git config -f .git/config remote.origin.url https://github.com/o/r
git config -f .git/config url.https://github.com/.insteadOf git@github.com:
box <<<true
git config -f .git/config $HEADER 'AUTHORIZATION: basic eDp5'
box --allow-checkout-credentials <<<true
