MANDIR ?= $(PREFIX)/share/man
UNITDIR ?= $(PREFIX)/lib/systemd/system

install-template = sed 's|@PREFIX@|$(PREFIX)|' mk/$(1).in | \
	install -v -D -m $(2) /dev/stdin $(DESTDIR)$(3)/$(1)

install: all
	@set -e; for f in $(PROGRAMS:$(BUILD)/%=%); do \
		install -v -D -m 755 $(BUILD)/$$f $(DESTDIR)$(PREFIX)/$$f; \
	done
	@set -e; for f in $(MANUALS); do \
		install -v -D -m 644 -t $(DESTDIR)$(MANDIR)/man$${f##*.} $$f; \
	done
	@$(call install-template,picket.service,644,$(UNITDIR))
	@$(call install-template,job-completed.sh,755,$(PREFIX)/libexec/picket)

.PHONY: install
