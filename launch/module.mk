$(call helper,launch,$(wildcard launch/*.c launch/supervisor/*.c))

MANUALS += launch/picket-launch.8
