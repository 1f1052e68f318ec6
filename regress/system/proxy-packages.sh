#!/bin/bash
# apt, pip and npm pass through squid with the list from their audit, and fail
# without the host that the registry redirects them to.
# deadline: 120
. regress/harness/proxies.sh

far_start
mirror_start http://files.test:8080
proxies_start
export http_proxy=http://$PROXY https_proxy=http://$PROXY

# through_proxy REGISTRY SCRIPT
through_proxy() {
	suggests "files.test:8080 $PROXY $1" "$2"
	fails guard_script "$2" --allow "$PROXY $1"
	proxied files.test blocked 8080 $PROXY
}

printf '%s\n' 'Package: demo' 'Version: 1.0' 'Architecture: all' \
    'Filename: demo.deb' 'Size: 1' >"$FILES/Packages"
as_user mkdir -p apt/{etc/apt/{apt.conf,preferences}.d,var/{lib,cache}/apt}
echo 'deb [trusted=yes] http://registry.test/ ./' >apt/etc/apt/sources.list
echo "Dir \"$WORK/apt\"; Acquire::Retries 0;" >apt.conf
export APT_CONFIG=$WORK/apt.conf
through_proxy registry.test:80 \
    'rm -rf apt/var/lib/apt/lists; apt-get -qq --error-on=any update; apt-cache show demo'

wheel=demo-1.0-py3-none-any.whl
mkdir -p "$FRONT/simple/demo" demo-1.0.dist-info
echo "<a href=\"/$wheel\">$wheel</a>" >"$FRONT/simple/demo/index"
printf '%s\n' 'Metadata-Version: 2.1' 'Name: demo' 'Version: 1.0' \
    >demo-1.0.dist-info/METADATA
echo 'Wheel-Version: 1.0' >demo-1.0.dist-info/WHEEL
python3 -m zipfile -c "$FILES/$wheel" demo-1.0.dist-info
export PIP_CONFIG_FILE=/dev/null
through_proxy registry.test "rm -f $wheel
    python3 -m pip download -q --no-cache-dir --disable-pip-version-check \
    --retries 0 --index-url https://registry.test/simple demo"

jq -n '{name: "tool", "dist-tags": {latest: "1.0.0"},
    versions: {"1.0.0": {name: "tool", version: "1.0.0"}}}' >"$FILES/tool"
export npm_config_{update_notifier=false,fetch_retries=0,globalconfig=/dev/null}
through_proxy registry.test \
    'rm -rf .npm; npm view --registry https://registry.test tool version'
