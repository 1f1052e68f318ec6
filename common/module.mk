SHARED += $(wildcard common/*.c common/*/*.c)
