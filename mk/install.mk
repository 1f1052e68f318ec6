MANDIR ?= $(PREFIX)/share/man

install: all
	@set -e; for f in $(PROGRAMS:$(BUILD)/%=%); do \
		install -v -D -m 755 $(BUILD)/$$f $(DESTDIR)$(PREFIX)/$$f; \
	done
	@set -e; for f in $(MANUALS); do \
		install -v -D -m 644 -t $(DESTDIR)$(MANDIR)/man$${f##*.} $$f; \
	done

.PHONY: install
