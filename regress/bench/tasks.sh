#!/bin/bash
# picket sandbox, ps, logs and kill, with far more of everything than is usual.
. regress/harness/sandbox.sh
# shellcheck source=regress/bench/lib/record.sh
. "$SOURCE/regress/bench/lib/record.sh"

row files 'Sandbox: 100,000 files, 4 patterns (ms)'
row output 'Sandbox: 100 MB of output, 50 secrets (ms)'
row ps 'picket ps --all, 1,000 records (ms)'
row logs 'picket logs of 64 MiB, 1,000 records (ms)'
row kill 'picket kill, 1,000 records (ms)'

quietly() {
	bench-load exit "$@" </dev/null 2>/dev/null
}

sandboxed() {
	quietly picket sandbox --network none "$@"
}

[[ " ${CONTENDERS[*]} " == *' picket '* ]] || exit 0
CONTENDER=picket
KEY=$(head -c 2400 /dev/urandom | base64 -w 64)
export KEY
printf '[filesystem]\ndeny read ./**/*.pem, ./**/*.key, ./**/.env, ./**/id_rsa\n' >p.fence
as_user mkdir -p small large/{1..100}/{1..100}
printf '%s\n' large/{1..100}/{1..100}/{1..10}.c | as_user xargs touch
head -c 75000000 /dev/urandom | base64 >small/log
sandboxed --workspace small --id long -- cat log >/dev/null
as_user mkdir $KEPT/old-{1..1000}
as_user tee $KEPT/old-{1..1000}/task.json <$KEPT/long/task.json >/dev/null

for ((round = 0; round < ROUNDS; round++)); do
	sample files sandboxed --workspace large --policy p.fence -- true
	sample output sandboxed --workspace small --id "output-$round" --env KEY -- cat log
	rm -r "$KEPT/output-$round"
	sample ps quietly picket ps --all
	sample logs quietly picket logs long
	GUARD=task-$round
	box_start --network none --workspace small <<<'echo ready; sleep 60'
	sample kill quietly picket kill "$GUARD"
	exits 137 guard_wait
done
