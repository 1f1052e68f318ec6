CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c)
# Only a rare path calls libpsl and what it needs, so they are linked in: as
# shared objects they would be loaded at every start of "picket exec".
CLI_LIBS = -ljansson -l:libpsl.a -l:libidn2.a -l:libunistring.a

$(call program,bin/picket,$(CLI_SOURCES),$(CLI_LIBS))

MANUALS += $(wildcard cli/*.[58])
