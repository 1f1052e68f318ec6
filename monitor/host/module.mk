$(call helper,host,$(wildcard monitor/host/*.c monitor/survey/*.c), \
	-lmd -lsystemd)

MANUALS += $(wildcard monitor/host/*.8) mk/picket.service.8

sudoers_test_SOURCES = monitor/host/sudoers.c
