#!/bin/bash
# If the standard streams are closed, none of Picket's descriptors takes their
# numbers.
. regress/harness/system.sh

guard -- sh -c 'ls -l /proc/$$/fd/ >listing' <&- >&- 2>&-
lacks 'socket|memfd|json|cgroup' "$(cat listing)"
report '.scope == "command"'
clean
