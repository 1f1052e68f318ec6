#!/bin/bash
# Names that share an address each get the ports that they need.
. regress/harness/system.sh

far_start
web_start a.test b.test
zone <<<"*.test 60 A 198.18.0.7"

guard_start --mode audit
for visit in a.test:7000 b.test:7001 a.test:8080; do
	job curl -s --http0.9 -m 0.2 -o /dev/null "http://$visit" || :
	await grep -q "would block ${visit%:*}" "$STATE/guard.log"
done
guard_stop
expect 'a.test:7000 a.test:8080 b.test:7001' "$(entries)"

# Both are looked up first, so the packets cannot tell which is meant.
suggests 'a.test:80 b.test:80' "lookup a.test b.test
    curl -fsS --resolve a.test:80:198.18.0.7 http://a.test
    curl -fsS --resolve b.test:80:198.18.0.7 http://b.test"

# The grant of a listed name lets another through, which must not hide it.
suggests 'b.test:7000' 'say tcp b.test 7000' --allow a.test:7000
matches '^# never used: a.test:7000$' "$(cat list)"
