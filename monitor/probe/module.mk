$(call helper,probe,$(wildcard monitor/probe/*.c monitor/survey/*.c),-lmd)

MANUALS += $(wildcard monitor/probe/*.8)
