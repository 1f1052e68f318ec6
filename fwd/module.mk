$(call helper,fwd,$(wildcard fwd/*.c),-lnftnl -lmd)

MANUALS += $(wildcard fwd/*.8)
