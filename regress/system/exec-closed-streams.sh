#!/bin/bash
# Without standard streams, no descriptor of Picket's takes their place.
. regress/harness/system.sh

guard -- sh -c 'ls -l /proc/$$/fd/ >listing' <&- >&- 2>&-
lacks 'socket|memfd|json|cgroup' "$(cat listing)"
report '.scope == "command"'
clean
