# libunbound brings the whole of libevent, which must be the only copy.
$(call helper,resolver,$(wildcard dnsd/resolver/*.c),-lunbound -levent)

MANUALS += $(wildcard dnsd/resolver/*.8)
