$(call helper,fwd,$(wildcard fwd/*.c),-lnftnl)

MANUALS += fwd/picket-fwd.8
