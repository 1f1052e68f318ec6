TESTS += $(addprefix ship:regress/ship/,bundle.sh clone.sh deb.sh release.sh \
	verify.sh workflows.py)
ship_NEEDS += all lab-image native-action run-deb
