$(call helper,dnsd,$(wildcard dnsd/*.c))

MANUALS += dnsd/picket-dnsd.8
