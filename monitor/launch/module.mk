$(call helper,launch,$(wildcard monitor/launch/*.c))
