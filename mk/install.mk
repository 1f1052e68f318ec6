MANDIR ?= $(PREFIX)/share/man
UNITDIR ?= $(PREFIX)/lib/systemd/system

install: all
	@set -e; for f in $(PROGRAMS:$(BUILD)/%=%); do \
		install -v -D -m 755 $(BUILD)/$$f $(DESTDIR)$(PREFIX)/$$f; \
	done
	@set -e; for f in $(MANUALS); do \
		install -v -D -m 644 -t $(DESTDIR)$(MANDIR)/man$${f##*.} $$f; \
	done
	@sed 's|@PREFIX@|$(PREFIX)|' mk/picket.service.in | install -v -D -m 644 \
	    /dev/stdin $(DESTDIR)$(UNITDIR)/picket.service

.PHONY: install
