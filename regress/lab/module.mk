TESTS += $(addprefix lab:,$(sort $(wildcard regress/lab/*.sh)))
lab_NEEDS += all lab-image

run-bench: lab-image

lab-image:
	@unshare --mount sh regress/lab/guest/image.sh >/dev/null

.PHONY: lab-image
