$(call helper,launch,$(wildcard launch/*.c launch/supervisor/*.c))
