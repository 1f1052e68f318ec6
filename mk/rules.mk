# A module.mk adds to these variables and calls these macros:
#
#   SHARED += FILE.c                 into the archive that every program links
#   MANUALS += FILE.8                linted and installed
#   $(call program,PATH,FILES,LIBS)  builds $(BUILD)/PATH, and installs it
#   $(call helper,NAME,FILES,LIBS)   the same, for libexec/picket/picket-NAME
#   $(call binary,PATH,FILES,LIBS)   only says how to build $(BUILD)/PATH

ARCHIVE := $(BUILD)/obj/libshared.a

comma := ,
space := $(subst ,, )

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

define binary-rule
OBJECTS += $(call objects,$(2))
$(BUILD)/$(1): $(call objects,$(2)) $(ARCHIVE)
	@echo "LD $$@"
	@mkdir -p $$(@D)
	@$$(CC) $$(PICKET_CFLAGS) $$(PICKET_LDFLAGS) -o $$@ $$^ $(3) $$(BASE_LIBS)
endef

binary = $(eval $(call binary-rule,$(1),$(2),$(3)))

# SOURCE_LISTS has a word for each program: its sources, joined by commas.
define program-rule
$(call binary-rule,$(1),$(2),$(3))
PROGRAMS += $(BUILD)/$(1)
SOURCE_LISTS += $(subst $(space),$(comma),$(strip $(2)))
endef

program = $(eval $(call program-rule,$(1),$(2),$(3)))
helper = $(call program,libexec/picket/picket-$(1),$(2),$(3))

$(BUILD)/obj/%.o: %.c mk/flags.mk VERSION
	@echo "CC $<"
	@mkdir -p $(@D)
	@$(CC) $(PICKET_CPPFLAGS) $(PICKET_CFLAGS) -MMD -MP -c -o $@ $<

OBJECTS = $(call objects,$(SHARED))

.SECONDEXPANSION:
$(ARCHIVE): $$(call objects,$$(SHARED))
	@rm -f $@
	@$(AR) qcsD $@ $^
