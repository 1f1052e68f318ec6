$(call helper,fwd,$(wildcard fwd/*.c),-lnftnl)

MANUALS += $(wildcard fwd/*.8)
