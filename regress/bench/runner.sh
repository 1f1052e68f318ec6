#!/bin/bash
# What "picket run" costs on the lab's runner, lockdown included.
. regress/lab/guest/lab.sh
# shellcheck source=regress/bench/lib/record.sh
. "$SOURCE/regress/bench/lib/record.sh"

row ready 'Whole runner: start to ready (ms)'
row idle 'Whole runner: CPU in 30 idle seconds (ms)'

# systemd's timestamps give the time from the start of the process to READY=1.
ready_ms() {
	guest systemctl show picket-lab -P ExecMainStartTimestampMonotonic \
	    -P ActiveEnterTimestampMonotonic | sort -n |
	    awk 'NR == 2 { print ($1 - start) / 1000 } { start = $1 }'
}

cpu_us() {
	awk '$1 == "usage_usec" { print $2 }' \
	    $CGROUPS/guest/payload/system.slice/picket-lab.service/cpu.stat
}

CONTENDER=picket
[[ " ${CONTENDERS[*]} " == *' picket '* ]] || exit 0
far_start
for ((round = 0; round < ROUNDS; round++)); do
	[ $round -eq 0 ] || power_off
	boot
	run_start --allow allowed.test:7000
	sample ready ready_ms
done
reaches tcp allowed.test 7000
fails step 'sudo -n true' 2>/dev/null
before=$(cpu_us)
sleep 30
sample idle calculate "($(cpu_us) - $before) / 1000"
report '.result == "healthy"'
