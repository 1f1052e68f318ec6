#!/bin/bash
# If the runner starts after the guard, the Workers of its service are trusted.
. regress/lab/guest/storage.sh
. regress/lab/guest/lab.sh

far_start
profile_zone
boot
runner=hosted-compute-agent.service
guest systemctl stop $runner
run_start --profile github-hosted --runner-service $runner

for job in 1 2; do
	guest systemctl restart $runner
	await test -S $STEPS
	not resolves $job impostor
	worker_resolves $job
	not resolves $job impostor
	not resolves $job job python3
done

# A job leaves a Listener of its own behind, and kills the true one, which the
# service's script starts again.
guest systemctl stop $runner
bin=/home/runner/actions-runner/cached/bin
mkdir $GUEST/etc/systemd/system/$runner.d
printf '%s\n' '[Service]' ExecStart= "ExecStart=sh -c 'for i in 1 2; do \\
    $bin/Runner.Listener /usr/lib/lab/agent.py; done'" \
    >$GUEST/etc/systemd/system/$runner.d/again.conf
guest systemctl daemon-reload
guest systemctl start $runner
await test -S $STEPS
worker_resolves 1
echo "import subprocess, sys
open('/tmp/go').read()
done = subprocess.run(['$bin/Runner.Worker', '-c', '''$(resolving 3)'''])
print(done.returncode, file=open('/tmp/status', 'w'))" >$GUEST/tmp/stay.py
mkfifo -m 666 $GUEST/tmp/go
step "setsid -f $bin/Runner.Listener /tmp/stay.py >/tmp/out 2>&1 </dev/null"
worker "import os; os.unlink('/run/runner/steps')
os.kill(os.getppid(), 9); os._exit(0)" 2>/dev/null || :
await test -S $STEPS
: >$GUEST/tmp/go
await test -s $GUEST/tmp/status
matches gaierror "$(cat $GUEST/tmp/out)"
worker_resolves 2

eventually '[.storage_accounts[].origin] | indices("runner_worker") | length == 2'
report 'all(.findings[]; .code != "runner_worker_missing")'
