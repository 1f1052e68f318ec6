$(call helper,monitor,$(wildcard monitor/*.c))

MANUALS += $(wildcard monitor/*.8)
