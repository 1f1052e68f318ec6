$(call helper,auditd,$(wildcard auditd/*.c),-ljansson)

MANUALS += $(wildcard auditd/*.[58])
