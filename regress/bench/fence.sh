#!/bin/bash
# What a .fence policy costs.
. regress/bench/lib/bench.sh

row path1 'Policy check of a path, 1 rule (ns)'
row path4096 'Policy check of a path, 4,096 rules (ns)'
row host1 'Policy check of a host, 1 rule (ns)'
row host4096 'Policy check of a host, 4,096 rules (ns)'
row read 'Read of a 1 KiB file (ns)' picket/direct
row trees 'Compile, policy of whole trees (ms)' picket/direct
row inside 'Compile, with a deny inside an allow (ms)' picket/direct
row reported 'Compile, whole trees and --report (ms)' picket/direct
row floor 'Compile, under an empty seccomp supervisor (ms)'
row parallel 'Two compiles at once, with --report (ms)' picket/direct

for count in 1 4096; do
	seq -f 'allow read ./p%04g/**' $count | sed '1i [filesystem]' >path$count.fence
	seq -f 'allow host *.p%04g.test' $count | sed '1i [network]' >host$count.fence
done
mkdir -p p0001/src
head -c 1024 /dev/zero >p0001/src/main.c

mkdir -p project/tmp
cp -r "$SOURCE"/{common,proto} project
printf '%s\n' '[process]' 'allow command @system' 'allow scope /**' \
    '[filesystem]' 'allow read @system, ./**' 'allow write ./**' \
    'allow delete ./**' >project/trees.fence
sed '$a deny read ./.env' project/trees.fence >project/inside.fence
cat >project/build.sh <<'END'
cd project
start=$EPOCHREALTIME
printf '%s\n' common/policy/*.c |
    TMPDIR=tmp xargs ${1:+-n 1 -P "$1"} cc -O2 -I. -D_GNU_SOURCE -c || exit
echo "($EPOCHREALTIME - $start) * 1000"
END
chown -R "$ACCOUNT:" project

# compile COMMAND... times the build inside it, so without the guard's start.
compile() {
	calculate "$("$@" bash project/build.sh "${AT_ONCE-}" 2>"$STATE/compile.log")"
}

measure_library() {
	local count paths hosts

	for count in 1 4096; do
		mapfile -t paths < <(seq -f "$WORK/p%04g/src/main.c" 1 64 $count)
		mapfile -t hosts < <(seq -f api.p%04g.test 1 64 $count)
		sample path$count bench-fence path$count.fence path "${paths[@]}"
		sample host$count bench-fence host$count.fence host "${hosts[@]}"
	done
	sample read bench-fence path4096.fence guarded "$WORK/p0001/src/main.c"
}

measure() {
	case $CONTENDER in
	picket)
		measure_library
		sample trees compile picket exec --policy project/trees.fence --
		sample inside compile picket exec --policy project/inside.fence --
		sample reported compile guard --policy project/trees.fence --
		AT_ONCE=2 sample parallel compile guard --policy project/trees.fence --
		;;
	direct)
		sample read bench-fence path1.fence plain "$WORK/p0001/src/main.c"
		for key in trees inside reported; do
			sample $key compile as_user
		done
		sample floor compile as_user bench-floor
		AT_ONCE=2 sample parallel compile as_user
		;;
	esac
}

rounds measure
