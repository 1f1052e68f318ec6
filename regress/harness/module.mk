# The programs that system tests run.

$(call binary,regress/inject,regress/harness/inject.c)
$(call binary,regress/dial-glibc,regress/harness/dial.c)

$(BUILD)/regress/dial-musl: regress/harness/dial.c
	@echo "CC $< (musl)"
	@mkdir -p $(@D)
	@musl-gcc -static $(WARNINGS) -o $@ $<

$(BUILD)/regress/Dial.class: regress/harness/Dial.java
	@echo "JAVAC $<"
	@javac -d $(@D) $<

system_NEEDS += $(addprefix $(BUILD)/regress/,inject dial-glibc dial-musl \
	Dial.class)
