$(call helper,dnsd,$(wildcard dnsd/*.c))

MANUALS += $(wildcard dnsd/*.8)
