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
	# NFLOG keeps packets in order, so once auditd logs this one it has seen
	# the earlier connection too.
	reaches tcp 198.18.1.$((++n)) 7000
	await grep -q "would block 198.18.1.$n" "$STATE/guard.log"
done
guard_stop
expect 'a.test:7000 b.test:7001 udp://a.test:7000' \
    "$(entries | sed 's/198[^ ]* //g')"

# Both names are looked up first, so the packets do not show which one is meant.
suggests 'a.test:80 b.test:80' "lookup a.test b.test
    curl -fsS --resolve a.test:80:198.18.0.7 http://a.test
    curl -fsS --resolve b.test:80:198.18.0.7 http://b.test"

suggests 'a.test:80 b.test' "lookup a.test b.test
    curl -fsS --resolve a.test:80:198.18.0.7 http://a.test
    curl -fsS --resolve b.test:443:198.18.0.7 https://b.test"

# A client that sends no host name fails the name check, so its address is
# suggested.
suggests '198.18.0.7:443 a.test' 'lookup a.test; curl -fsSk https://198.18.0.7'
suggests 'a.test:80' 'exec 3<>/dev/tcp/a.test/80'
suggests 'b.test' 'curl -fsS https://b.test' --allow a.test
conforms report guard.json blocking.json

# If DNS did not give that address for the name, the address is suggested,
# whether or not the name is listed.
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

# A name that passes only through the grant of a listed name is still suggested.
suggests 'b.test:7000' 'say tcp b.test 7000' --allow a.test:7000
matches '^# never used: a.test:7000$' "$(cat list)"
