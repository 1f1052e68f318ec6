$(call helper,runnerd,$(wildcard lockdown/runnerd/*.c))

MANUALS += $(wildcard lockdown/runnerd/*.8)
