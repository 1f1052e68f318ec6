$(call helper,launch,$(wildcard monitor/launch/*.c monitor/launch/*/*.c))
