#!/bin/bash
# picket sandbox against bare runsc, which stands in the Direct column. For the
# compile, that is the fastest of the configurations below in a trial run.
. regress/harness/sandbox.sh
# shellcheck source=regress/bench/lib/record.sh
. "$SOURCE/regress/bench/lib/record.sh"

row start 'Sandbox: start to first instruction (ms)' picket/direct
row compile 'Sandbox: a compile inside (ms)' picket/direct

CONFIGURATIONS=(
	'--overlay2=all:memory --file-access-mounts=exclusive'
	'--overlay2=all:dir=/tmp --file-access-mounts=exclusive'
	'--overlay2=root:memory --file-access-mounts=exclusive'
	'--overlay2=root:memory'
	'--overlay2=all:memory --file-access-mounts=exclusive --directfs=false'
)
# shellcheck disable=SC2016 # for the shell inside
COMPILE='start=$(date +%s%N)
    for file in common/*.c; do cc -O2 -D_GNU_SOURCE -I. -c $file || exit; done
    rm ./*.o; echo $((($(date +%s%N) - start) / 1000000))'

# bundle NAME COMMAND...
bundle() {
	mkdir -p "/tmp/$1"
	printf '%s\n' "${@:2}" | jq -Rn --arg here "$PWD" --arg path "$PATH" '{
	    ociVersion: "1.0.0", root: {path: "/"}, linux: {},
	    process: {args: [inputs], cwd: $here, env: ["PATH=" + $path],
		user: {uid: 4242, gid: 4242}},
	    mounts: [{destination: "/tmp", type: "tmpfs"},
		{destination: $here, source: $here, type: "bind"}]}' \
	    >"/tmp/$1/config.json"
}

# bare CONFIGURATION BUNDLE sets BARE to the command.
bare() {
	read -ra BARE <<<"runsc --root=/tmp/runsc --ignore-cgroups --network=host \
	    $1 run --bundle=/tmp/$2 bare"
}

compile_bare() {
	bare "$1" compile
	"${BARE[@]}" | cat
}

measure_direct() {
	bare "${CONFIGURATIONS[0]}" start
	for _ in 1 2 3; do
		sample start bench-load output "${BARE[@]}"
	done
	sample compile compile_bare "$best"
}

measure_picket() {
	for _ in 1 2 3; do
		sample start bench-load output picket sandbox --allow allowed.test -- echo
	done
	sample compile picket sandbox -- sh -c "$COMPILE"
}

far_start
cp -r "$SOURCE"/{common,proto} .
bundle start echo
bundle compile sh -c "${COMPILE//$'\n'/;}"
best=$(for configuration in "${CONFIGURATIONS[@]}"; do
	! figure=$(compile_bare "$configuration") || echo "$figure $configuration"
done | sort -n | tee /dev/stderr | sed -n '1s/^[0-9]* //p')
for ((round = 0; round < ROUNDS; round++)); do
	for CONTENDER in "${CONTENDERS[@]}"; do
		[ "$CONTENDER" = dnsmasq ] || "measure_$CONTENDER" 2>>"$STATE/bench.log"
	done
done
