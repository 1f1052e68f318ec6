CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c sandbox/client/*.c)
# Only a rare path calls libpsl and what it needs, so they are linked in: as
# shared objects they would be loaded at every start of "picket exec".
CLI_LIBS = -ljansson -l:libpsl.a -l:libidn2.a -l:libunistring.a

$(call program,bin/picket,$(CLI_SOURCES),$(CLI_LIBS))

# check-support looks for every helper that any module.mk builds.
HELPERS = $(patsubst picket-%,%,$(filter picket-%,$(notdir $(PROGRAMS))))
$(BUILD)/obj/cli/support.o $(BUILD)/tidy/cli/support: \
	PICKET_CPPFLAGS += -DPICKET_HELPERS='"$(sort $(HELPERS))"'
$(BUILD)/obj/cli/support.o: $(wildcard */module.mk */*/module.mk)

$(BUILD)/obj/cli/report/html.o: cli/report/page.css cli/report/page.js

# It goes wherever the helpers do.
PROGRAMS += $(BUILD)/libexec/picket/github-hosted.profile
$(BUILD)/libexec/picket/%.profile: cli/%.profile
	@install -D -m 644 $< $@

MANUALS += $(wildcard cli/*.[58])

install: install-completion

install-completion:
	@install -v -D -m 644 cli/completion/bash.sh \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/picket
	@install -v -D -m 644 cli/completion/zsh.zsh \
		$(DESTDIR)$(PREFIX)/share/zsh/site-functions/_picket

.PHONY: install-completion

resolv_test_SOURCES = $(addprefix cli/,resolv.c input.c account.c problem.c envelope.c)
resolv_test_LIBS = -ljansson -lidn2
