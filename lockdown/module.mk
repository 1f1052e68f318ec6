$(call helper,lockdown,$(wildcard lockdown/*.c),-lmd -lsystemd)

MANUALS += $(wildcard lockdown/*.8) mk/picket.service.8

sudoers_test_SOURCES = lockdown/sudoers.c
