$(call helper,probe,$(wildcard auditd/probe/*.c),-lmd)

MANUALS += $(wildcard auditd/probe/*.8)
