#!/bin/bash
# A sandbox has its own guard and report, the job's network, or none.
. regress/harness/sandbox.sh

far_start
web_start allowed.test other.test
cp "$STATE/cert.pem" .
# A platform may have a rule like this one, which opens an address to root
# alone.
nft -f - <<-END
	table inet platform { chain out { type filter hook output priority 0;
	ip daddr 198.51.100.99 meta skuid != 0 reject; }; }
END
say tcp 198.51.100.99 7000

box --allow allowed.test --allow allowed.test:7000 --allow udp://allowed.test:7000 \
    --allow 198.51.100.99:7000 <<-END
	say tcp allowed.test 7000 guarded
	say udp $ALLOWED4 7000 datagram
	curl -fsS --cacert cert.pem https://allowed.test/ >/dev/null
	exits 35 curl -sk --resolve tenant.test:443:$ALLOWED4 https://tenant.test/
	expect $ALLOWED4 "\$(lookup +tcp @$THIRD4 allowed.test)"
	fails say tcp allowed.test 7001
	fails sudo getent hosts other.test
	fails sudo socat -u /dev/null TCP:$OTHER4:7000
	fails sudo socat -u /dev/null TCP:198.51.100.99:7000
END
far_got "tcp [^ ]+ 7000 guarded"
far_never "$OTHER4|other.test|tenant.test"
report 'row("tenant.test"; "blocked").reason == "server_name"'
report 'row("other.test"; "blocked") and row("allowed.test"; "allowed")'
matches other.test "$(picket logs "$(jq -r .id ../guard.json)" flows)"

box --network none <<-END
	fails say tcp $ALLOWED4 7000 cut-off
	socat TCP-LISTEN:8000 PIPE &
	await say tcp 127.0.0.1 8000
END
far_never cut-off
box --network host <<-END
	say tcp other.test 7001 hosted
	fails sudo socat -u /dev/null TCP:198.51.100.99:7000
END
far_got "tcp [^ ]+ 7001 hosted"
exits 123 box --fail-on-violation <<<'fails getent hosts other.test'
unboxed 'no guard of its own' --network host --allow allowed.test
