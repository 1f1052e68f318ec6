# Each folder lists its sources and libraries in a module.mk; mk/rules.mk
# says how.

VERSION	:= $(shell cat VERSION)
BUILD	?= build
PREFIX	?= /usr/local

all:

include mk/flags.mk
include mk/rules.mk
include $(sort $(wildcard */module.mk */*/module.mk))
include mk/dist.mk
include mk/install.mk
include mk/lint.mk

all: $(PROGRAMS)

# These run on a machine that has only make, so they install packages first
# and build in a second run.
test demo bench lint:
	@sh mk/deps.sh $@
	@$(MAKE) --no-print-directory -j$(shell nproc) run-$@

deps:
	@sh mk/deps.sh build

clean:
	rm -rf $(BUILD)

.PHONY: all bench clean demo deps lint test
.DELETE_ON_ERROR:

-include $(OBJECTS:.o=.d)
