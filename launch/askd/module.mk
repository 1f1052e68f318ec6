$(call helper,askd,$(wildcard launch/askd/*.c))

MANUALS += launch/askd/picket-askd.8
