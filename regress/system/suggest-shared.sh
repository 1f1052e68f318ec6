#!/bin/bash
# Names that share an address each get the ports that they need.
. regress/harness/system.sh

far_start
web_start a.test b.test
zone <<<"*.test 60 A 198.18.0.7"

guard_start --mode audit
n=0
for visit in 'tcp a.test 7000' 'tcp b.test 7001' 'udp a.test 7000'; do
	# shellcheck disable=SC2086 # three words
	reaches $visit
	# Samples keep their order, so auditd has then seen the visit too.
	reaches tcp 198.18.1.$((++n)) 7000
	await grep -q "would block 198.18.1.$n" "$STATE/guard.log"
done
guard_stop
expect 'a.test:7000 b.test:7001 udp://a.test:7000' \
    "$(entries | sed 's/198[^ ]* //g')"

# Both are looked up first, so the packets cannot tell which is meant.
suggests 'a.test:80 b.test:80' "lookup a.test b.test
    curl -fsS --resolve a.test:80:198.18.0.7 http://a.test
    curl -fsS --resolve b.test:80:198.18.0.7 http://b.test"

suggests 'a.test:80 b.test' "lookup a.test b.test
    curl -fsS --resolve a.test:80:198.18.0.7 http://a.test
    curl -fsS --resolve b.test:443:198.18.0.7 https://b.test"

# The name check would stop a client that names no host, but for its address.
suggests '198.18.0.7:443 a.test' 'lookup a.test; curl -fsSk https://198.18.0.7'
suggests 'a.test:80' 'exec 3<>/dev/tcp/a.test/80'
suggests 'b.test' 'curl -fsS https://b.test' --allow a.test
conforms report guard.json blocking.json

# A name that DNS did not give the address for needs the address, listed or not.
zone <<<"c.test 60 A 198.18.0.8"
pinned='curl -fsS --resolve c.test:80:198.18.0.7 http://c.test'
suggests '198.18.0.7:80' "$pinned"
suggests '198.18.0.7:80 a.test:80' "lookup a.test; $pinned" --allow a.test:80
report 'row("c.test"; "would_block").allow == ["198.18.0.7:80"]'
fails guard_script "lookup a.test; $pinned" --allow a.test:80 --allow c.test:80
report 'row("c.test"; "blocked").allow == ["198.18.0.7:80"]'
suggests 'a.test:80 b.test:80' 'lookup a.test; curl -fsS http://b.test' \
    --allow a.test:80
suggests '198.18.0.7:80 198.18.0.8:80 a.test:80 c.test:80' "for n in a c; do
    (exec 3<>/dev/tcp/\$n.test/80); curl -fsS -H 'Host: b.test' http://\$n.test
    done" --allow a.test:80 --allow c.test:80
report 'row("b.test"; "would_block").activities | map(.count) == [2]'

# The grant of a listed name lets another through, which must not hide it.
suggests 'b.test:7000' 'say tcp b.test 7000' --allow a.test:7000
matches '^# never used: a.test:7000$' "$(cat list)"
