TESTS += $(addprefix ship:regress/ship/,clone.sh deb.sh release.sh verify.sh)
ship_NEEDS += all lab-image native-action run-deb
