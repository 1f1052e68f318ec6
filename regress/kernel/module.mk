# make test-kernels runs the system tests on Linux 6.1 under QEMU: on x64 all of
# them, and on arm64, with the bundle's programs, those that put each role's
# seccomp filter to work. T and ARCHS choose fewer.

ARCHS ?= $(DIST_ARCHS)
CORE_TESTS := $(shell cat regress/kernel/core)

kernel-tests = $(if $(filter $(NATIVE),$(1)),\
	$(filter system:%,$(TESTS)) \
	$(addprefix kernel:regress/kernel/,clock.sh lacks.sh), \
	$(CORE_TESTS:%=system:regress/system/%.sh))

test-kernels:
	@sh mk/deps.sh test
	@sh mk/deps.sh dist-on-$(NATIVE)
	@sh mk/deps.sh kernels
	@$(MAKE) --no-print-directory -j$(shell nproc) $(system_NEEDS) \
		$(ARCHS:%=dist-%)
	@$(MAKE) --no-print-directory -j1 -k $(ARCHS:%=kernel-%)

kernel-x64 kernel-arm64: kernel-%:
	@CACHE=$(CACHE) bash regress/kernel/boot.sh $(debian-$*) env JOBS=1 \
		BUILD=$(if $(filter $(NATIVE),$*),$(BUILD),$(DIST)/$*) \
		bash regress/run.sh '$(T)' $(call kernel-tests,$*)

.PHONY: kernel-arm64 kernel-x64 test-kernels

# make test runs this one too. It boots its own guest.
TESTS += yama:regress/kernel/yama.sh
yama_NEEDS += all
