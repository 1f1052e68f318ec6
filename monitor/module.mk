$(call helper,monitor,$(wildcard monitor/*.c))

MANUALS += monitor/picket-monitor.8
