$(call helper,flowd,$(wildcard flowd/*.c),-lmd)

MANUALS += $(wildcard flowd/*.8)

head_test_SOURCES = flowd/head.c flowd/http.c flowd/parse.c flowd/scan.c \
	flowd/tls.c
binding_test_LIBS = -lmd
