#!/bin/bash
# Presets expand correctly, including the two that read the machine's settings.
. regress/harness/plan.sh

expect 'files.pythonhosted.org/tcp/443 pypi.org/tcp/443' \
    "$(rules --allow @PyPI,@pypi)"
expect 'preset user' \
    "$(planned '[.rules[].origin] | join(" ")' --allow @pypi --allow pypi.org)"
expect 'upload_host upload.pypi.org' \
    "$(planned '.warnings[] | "\(.code) \(.destination)"' --allow @pypi-publish)"
matches '^  ghcr.io:443 \(takes uploads\)$' \
    "$(on_terminal 'picket render-plan --allow @ghcr')"
matches 'did you mean @pypi\?' "$(refusal 1 --allow @pip)"
matches 'did you mean @docker-hub\?' "$(refusal 1 --allow @docker)"

mount -t tmpfs -o mode=755 tmpfs /etc/apt
mkdir /etc/apt/sources.list.d
matches 'no http or https source' "$(refusal 1 --allow @apt)"
cat >/etc/apt/sources.list <<'END'
# deb http://comment.test/ a b
deb [ arch=amd64 signed-by=/k ] https://me:secret@one.test:8443/a a b # x
deb-src	http://two.test a b
deb cdrom:[A disc]/ a b
deb file:/srv a b
END
echo 'deb http://saved.test/ a b' >/etc/apt/sources.list.d/a.list.save
cat >/etc/apt/sources.list.d/b.sources <<'END'
# URIs: http://comment.test/
Types: deb
uris: http://three.test/a
# http://comment.test/
 mirror+file:/etc/apt/mirrors
Signed-By:
 URIs: http://key.test/

URIs: http://off.test/
# A comment does not end a stanza.
Enabled: no

URIs: https://four.test/
END
printf '%s\tpriority:1\n' '#http://comment.test' http://five.test/ >/etc/apt/mirrors
expect 'five.test/tcp/80 four.test/tcp/443 one.test/tcp/8443 three.test/tcp/80 two.test/tcp/80' \
    "$(rules --allow @apt)"

# This installation has the layout of npm, and no other part of Node is on the
# PATH.
npm=$WORK/node/lib/node_modules/npm
defaults=$npm/node_modules/@npmcli/config/lib/definitions
mkdir -p node/{bin,etc} "$npm/bin" "$defaults" project
touch node/bin/node "$npm/bin/npm-cli.js"
chmod +x node/bin/node "$npm/bin/npm-cli.js"
ln -s "$npm/bin/npm-cli.js" node/bin/npm
echo registry=https://project.test/ >project/.npmrc

# The settings are those of the user who called sudo, not those of root.
registries() {
	env -C project HOME=/nowhere PATH="$WORK/node/bin" "$@" \
	    "$STAGE/bin/picket" render-plan --allow @npm 2>&1 | jq -r '
	    .error.message // ([.data.rules[] | "\(.destination):\(.port)"] | join(" "))'
}
matches 'cannot tell which registry' "$(registries || :)"
printf '%s\n' "registry: new Definition('registry', {" \
    "  default: 'https://default.test/'," >"$defaults/definitions.js"
expect default.test:443 "$(registries)"
echo registry=https://builtin.test >"$npm/npmrc"
expect builtin.test:443 "$(registries)"
echo registry=http://global.test:4873/a/ >node/etc/npmrc
expect global.test:4873 "$(registries)"
printf '%s\r\n' registry=https://early.test '; registry=https://comment.test' \
    'registry = "https://me:secret@user.test/"' //user.test/:_authToken=secret \
    @scope:registry=https://scope.test >.npmrc
expect 'scope.test:443 user.test:443' "$(registries)"
expect 'env.test:443 scope.test:443' \
    "$(registries NPM_CONFIG_REGISTRY=https://env.test)"
matches 'no single host' "$(registries 'npm_config_registry=https://*.a.test' || :)"
chmod 600 .npmrc
matches '.npmrc: Permission denied' "$(registries || :)"
chmod 644 .npmrc

# Each preset gives exact names, and is in both documents.
for preset in $(picket render-plan --help | grep '^  @'); do
	hosts=$(planned '.presets[0].rules[].destination' --allow "$preset" \
	    --user "$ACCOUNT")
	matches '^[a-z]' "$hosts"
	lacks '[*/]' "$hosts"
	[[ $preset == *-publish ]] || lacks '^(uploads?\.|crates\.io)' "$hosts"
	matches "\`$preset\`" "$(cat "$SOURCE/docs/allowlists.md")"
	matches "Cm $preset( |$)" "$(cat "$SOURCE/cli/picket-allowlist.5")"
done
