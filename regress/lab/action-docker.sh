#!/bin/bash
# The Action works with "start: main", with packages installed first, and with
# Docker kept but guarded.
# deadline: 120
. regress/lab/action/lib.sh

# The only apt source of the guest has a single package.
mkdir -p deb/{DEBIAN,usr/bin} $DISK/srv/apt
printf '%s\n' 'Package: lab-tool' 'Version: 1' 'Architecture: all' \
    'Maintainer: none' 'Description: none' >deb/DEBIAN/control
install /dev/stdin deb/usr/bin/lab-tool <<<'echo tool ran'
dpkg-deb --build deb $DISK/srv/apt/tool.deb
cat deb/DEBIAN/control - >$DISK/srv/apt/Packages <<EOF
Filename: tool.deb
Size: $(stat -c %s $DISK/srv/apt/tool.deb)
SHA256: $(sha256sum <$DISK/srv/apt/tool.deb | cut -c -64)
EOF
rm -f $DISK/etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/srv/apt ./' >$DISK/etc/apt/sources.list
echo 'DPkg::Pre-Invoke { "printenv NEEDRESTART_SUSPEND"; };' >$DISK/etc/apt/apt.conf.d/99lab

github_start
boot
import_box

# To apt this could be a pattern that matches the package.
fails workflow <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      mode: audit
      apt_packages: lab.too
EOF
logged 'Unable to locate package lab.too'
expect '' "$(tables)"

workflow_start <<'EOF'
steps:
  - id: hosts
    run: |
      sudo -n true
      echo list=allowed.test:7000 >>"$GITHUB_OUTPUT"
  - uses: owner/picket@v1
    with:
      start: main
      container_policy: unsafe_preserve
      allowlist: ${{ steps.hosts.outputs.list }}
      apt_packages: lab-tool
      platform_profile: github_hosted_workflow_bootstrap_v5
      disable_broad_github_domains: true
      allow_github_artifacts: true
  - run: serve-steps
EOF
expect 'tool ran' "$(step lab-tool)"
job getent hosts "$(account 3)"
fails job getent hosts github.com
fails step 'sudo -n true'
job docker run --rm box sh -c '(echo from-box; sleep 0.2) | nc -w 5 allowed.test 7000'
fails job docker run --rm box sh -c "echo leak | nc -w 1 $OTHER4 7000"
workflow_end

far_got "tcp [^ ]+ 7000 from-box"
far_never "leak|$OTHER4"
record ".controls.containers == \"preserved_unsafe\" and .result == \"warning\"
    and row(\"$OTHER4\"; \"blocked\")"
