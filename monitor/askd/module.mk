$(call helper,askd,$(wildcard monitor/askd/*.c))

MANUALS += monitor/askd/picket-askd.8
