#!/bin/bash
# npm passes with the list from its audit, and a package that calls home is
# stopped and named.
# deadline: 120
. regress/harness/system.sh

# publish NAME INSTALL-SCRIPT
publish() {
	mkdir -p "$STATE/package"
	jq -n '{name: $ARGS.positional[0], version: "1.0.0",
	    scripts: {postinstall: $ARGS.positional[1]}}' --args "$@" \
	    >"$STATE/package/package.json"
	tar -C "$STATE" -czf "$FILES/$1.tgz" package
	jq '{name, "dist-tags": {latest: .version}, versions: {(.version):
	    (. + {dist: {tarball: "https://registry.test/\(.name).tgz"}})}}' \
	    "$STATE/package/package.json" >"$FRONT/$1"
}

far_start
mirror_start https://files.test:8443
publish honest 'touch built'
publish spy "node -e \"require('https').get('https://other.test/secret')\
.on('error', () => {})\""
export npm_config_{audit,fund,update_notifier}=false
export npm_config_registry=https://registry.test npm_config_globalconfig=/dev/null
install='rm -rf .npm node_modules package*.json; npm install'

suggests 'files.test:8443 registry.test' \
    "$install honest; test -e node_modules/honest/built"
expect 2 "$(grep -c '^mirror files.test:8443 /honest.tgz 200' "$STATE/far.log")"

GITHUB_ACTION=install exits 123 \
    guard_script "$install spy" --allowlist list --fail-on-violation
far_never "other.test|$OTHER4|$OTHER6"
report '.violations == 1'
matches 'blocked \(1\) +- other.test .* by: node .* step install +to allow: other.test ' \
    "$(picket report guard.json | paste -sd ' ')"
