SHARED += $(wildcard proto/*.c)
