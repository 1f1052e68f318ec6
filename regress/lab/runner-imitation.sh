#!/bin/bash
# What picket-runnerd does for a process that the job names like the runner is
# harmless and limited, and the report says what it has left open.
# deadline: 180
. regress/lab/guest/lab.sh

OWN=/home/runner/own
PATIENCE=40 # the probe gives picket-runnerd five seconds

# imitate DIRECTORY NAME starts a program that nothing marks as a step's.
imitate() {
	step "mkdir -p $1; cp -n /bin/sleep $1/$2
	    env -i $1/$2 150 &>/dev/null </dev/null &"
}

is_read_only() {
	not guest test -w "$1"
}

install -m 644 "$LAB/interrupted.py" "$DISK/usr/lib/lab"
boot
run_start

# The call that prctl(2) replaces is made again, once, even among signals.
step 'env -i python3 /usr/lib/lab/interrupted.py &>/tmp/result </dev/null &'
await test -s $GUEST/tmp/result
expect intact "$(<$GUEST/tmp/result)"

# A directory that root shares with the job stays writable.
imitate $OWN/1 Runner.Worker
await is_read_only $OWN/1
imitate /tmp Runner.Worker
imitate /usr/local/bin Runner.Worker
reported '[.findings[].detail | select(test("directory .* was not closed"))] |
    length == 2'
guest touch /tmp/new /usr/local/bin/new

# The number of read-only mounts is limited.
imitate $OWN/2 Runner.Worker
await is_read_only $OWN/2
for i in {3..10}; do
	imitate "$OWN/$i" Runner.Worker
done
reported '[.findings[].detail | select(test("directory .* was not closed"))] |
    length >= 4'
matches '^[78]$' "$(guest grep -c " $OWN/[0-9]* ro" /proc/self/mountinfo)"

# The probe does not pass over the processes that it has no room for.
report 'all(.findings[]; .detail | test("too large") | not)'
step "cp /bin/sleep /tmp/Runner.Listener; for _ in {1..64}; do
    env -i /tmp/Runner.Listener 150 &>/dev/null </dev/null & done"
reported 'any(.findings[]; .detail | test("too large to check"))'
