$(call helper,dnsd,$(wildcard dnsd/*.c))

MANUALS += $(wildcard dnsd/*.8)

chain_test_SOURCES = dnsd/resolver/chain.c
received_test_SOURCES = dnsd/resolver/received.c
wire_test_SOURCES = dnsd/wire.c dnsd/resolver/chain.c
