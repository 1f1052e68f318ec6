#!/bin/bash
# Under a memory cap, input past a limit is refused, and input within it passes.
. regress/harness/system.sh

# The CPU time limit is generous, and only catches quadratic work.
capped() (
	ulimit -v "${MEBIBYTES:-64}000" -t 20
	"$@"
)

# refused PATTERN ARGUMENT...
refused() {
	local status=1

	[ "$2" != exec ] || status=125
	exits $status capped picket "${@:2}" >out 2>error
	expect '' "$(cat out)"
	matches "$1" "$(cat error)"
}

# repeat COUNT TEXT, in which %d counts.
repeat() {
	awk -v text="$2" "BEGIN { for (i = 0; i < $1; i++) printf text, i }"
}

guard -- true
mkfifo -m 666 endless
for option in --allowlist --endpoints --config; do
	refused 'limit of 1 MiB' render-plan $option /dev/zero
	yes '# a.test' >endless &
	refused 'limit of 1 MiB' render-plan $option endless
	wait $! || :
done
refused 'limit of 1 MiB' exec --allowlist /dev/zero -- true
refused 'limit of 4 MiB' report - < <(yes)
ln -s /dev/zero zero.fence
refused 'limit of 1 MiB' render-plan --policy zero.fence
repeat 500000 'x ' >mistakes
refused 'and 499500 more problems' render-plan --allowlist mistakes
repeat 1000000 x >word
refused 'too long' render-plan --allowlist word
repeat 100000 '[' >deep
refused 'depth' render-plan --config deep

repeat 14000 'a.test,' >part
mapfile -t arguments < <(repeat 11 "--allow=$(cat part)\n")
capped picket render-plan "${arguments[@]:1}" >out
refused 'limit of 1 MiB' render-plan "${arguments[@]}"

# A preset's files count together, since one can name another many times.
mount -t tmpfs -o mode=755 tmpfs /etc/apt
repeat 4000 'http://m%d.test/\n' >/etc/apt/mirrors
repeat 10 'deb mirror+file:/etc/apt/mirrors a b\n' >/etc/apt/sources.list
expect 4000 "$(capped picket render-plan --allow @apt |
	jq '.data.presets[0].rules | length')"
repeat 20000 'deb mirror+file:/etc/apt/mirrors a b\n' >/etc/apt/sources.list
refused 'mirrors: past the limit of 1 MiB' render-plan --allow @apt
ln -s /dev/zero .npmrc
refused 'npmrc: past the limit of 1 MiB' render-plan --allow @npm
{
	repeat 4000 '@s%d:registry=' | sed -E 's|([0-9]+):registry=|&http://r\1.test\n|g'
	echo registry=http://r0.test
} >scopes
expect 4000 "$(npm_config_userconfig=scopes capped picket render-plan \
	--allow @npm | jq '.data.warnings | length')"

cp /etc/resolv.conf resolv.conf
echo "search$(repeat 33 ' d%d.test')" >>/etc/resolv.conf
matches 'limit of 32 search domains.* d32\.test' "$(guard -- true 2>&1)"
repeat 10000 '# words\n' >>/etc/resolv.conf
refused 'resolv.conf is past the limit of 64 KiB' exec -- true
rm /etc/resolv.conf
mkfifo /etc/resolv.conf
refused 'no usable nameserver' exec -- true
rm /etc/resolv.conf
cp resolv.conf /etc

# Merging needs only as much memory as its result, and visits each entry once.
merged() {
	capped picket report --format json "${@:2}" | jq "$1"
}
mapfile -t files < <(repeat 2000 'guard.json\n')
expect 2000 "$(merged '.merged | length' "${files[@]}")"
jq -c '.network = [range(8000) | {decision: "blocked", count: 1,
    activities: [{port: .}]}]' guard.json >twins.json
expect 8000 "$(merged '.network[-1].activities | length' guard.json twins.json twins.json)"
nest=$(repeat 900 '{"a":[')1$(repeat 900 ']}')
sed "1s/^{/{\"later\":[$(repeat 12 "{\"name\":%d,\"a\":[$nest]},")1],/" \
    guard.json >nested.json
capped picket report --format text nested.json nested.json >out

# Memory that runs out is not mistaken for a damaged file.
python3 -B "$HARNESS/inflate.py" <guard.json >full.json
MEBIBYTES=96 capped picket report full.json >out
jq -c '.findings = [range(500000) | {}]' guard.json >costly.json
refused 'out of memory' report costly.json
