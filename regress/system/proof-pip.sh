#!/bin/bash
# pip passes with the list from its audit.
# deadline: 120
. regress/harness/system.sh

far_start
mirror_start https://files.test
wheel=demo-1.0-py3-none-any.whl
mkdir -p "$FRONT/simple/demo" demo-1.0.dist-info
echo "<a href=\"/$wheel\">$wheel</a>" >"$FRONT/simple/demo/index"
printf '%s\n' 'Metadata-Version: 2.1' 'Name: demo' 'Version: 1.0' \
    >demo-1.0.dist-info/METADATA
printf '%s\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' \
    >demo-1.0.dist-info/WHEEL
touch demo.py demo-1.0.dist-info/RECORD
python3 -m zipfile -c "$FILES/$wheel" demo.py demo-1.0.dist-info

export PIP_CONFIG_FILE=/dev/null
suggests 'files.test registry.test' "rm -rf site
    python3 -m pip install -q --no-cache-dir --disable-pip-version-check \
    --index-url https://registry.test/simple --target site demo
    test -e site/demo.py"
expect 2 "$(grep -c "^mirror files.test /$wheel 200" "$STATE/far.log")"
