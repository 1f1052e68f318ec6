CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c)
CLI_LIBS = -ljansson

$(call program,bin/picket,$(CLI_SOURCES),$(CLI_LIBS))

MANUALS += $(wildcard cli/*.[58])
