#!/bin/bash
# The command inherits no descriptor but its three streams.
. regress/harness/system.sh

far_start
exec 7<>/dev/tcp/$OTHER4/7000
expect '0 1 2' "$(guard -- sh -c 'ls /proc/$$/fd; true' | paste -sd ' ')"
