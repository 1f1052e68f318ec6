$(call helper,resolver,$(wildcard dnsd/resolver/*.c))

MANUALS += $(wildcard dnsd/resolver/*.8)
