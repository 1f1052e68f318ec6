$(call helper,auditd,$(wildcard auditd/*.c),-ljansson)

MANUALS += $(wildcard auditd/*.[58])

nflog_test_SOURCES = auditd/nflog.c
