#!/bin/bash
# The whole machine is under the policy: the job, root, and systemd-resolved.
. regress/lab/guest/lab.sh

from_far() {
	far socat -t 2 - "TCP:$1,connect-timeout=2" <<<word || :
}

far_start
boot
socat TCP6-LISTEN:7100,fork PIPE &
socat TCP4-LISTEN:7101,fork,bind=127.0.0.1 PIPE &
await listening tcp 7100
await listening tcp 7101
matches "$OTHER4" "$(guest resolvectl query other.test)"

nft add table inet picket
fails run_start
matches 'table "inet picket" exists already' "$(run_log)"
nft delete table inet picket
step 'sudo -n true'

run_start --allow allowed.test:7000 --allow "udp://[$OTHER6]:7001"
reaches tcp allowed.test 7000
reaches udp $OTHER6 7001
blocked tcp $OTHER4 7000
blocked tcp $OTHER6 7001
blocked tcp $ALLOWED4 7001
fails guest bash -c "echo >/dev/tcp/$OTHER4/7000"
job say tcp 127.0.0.1 7101

# No other resolver bypasses the policy, or answers from its cache.
for server in 127.0.0.53 127.0.0.54 $UPSTREAM4 $THIRD4 $THIRD6; do
	for transport in +notcp +tcp; do
		expect REFUSED "$(job rcode $transport "@$server" secret.test)"
	done
	expect $ALLOWED4 "$(job lookup "@$server" allowed.test)"
done
fails step 'resolvectl query other.test'
fails step 'resolvectl query secret.test'
matches "$ALLOWED4" "$(step 'resolvectl query allowed.test')"
far_never secret.test

# Only listeners from before the start are reachable, on the addresses that they
# had.
step "python3 -m http.server -b $NEAR4 7101 &>/dev/null &
    until curl -so /dev/null $NEAR4:7101; do sleep 0.05; done"
expect word "$(from_far $NEAR4:7100)"
expect word "$(from_far "[$NEAR6]:7100")"
expect '' "$(from_far $NEAR4:7101)"
for port in $(ss -Hlun src 0.0.0.0 | awk '{ sub(/.*:/, "", $4); print $4 }'); do
	fails far dig +tries=1 +time=2 -p "$port" @$NEAR4 allowed.test
done

# A system account may renew a lease; the job may not use those ports.
dhcp="import socket
s = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
s.bind(('', 68))
s.sendto(b'renew', ('$FAR4', 67))"
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
fails job py "$dhcp" 2>/dev/null
far_never "packet udp $FAR4 67"
guest runuser -u systemd-network -- python3 -c "$dhcp"
far_got "packet udp $FAR4 67"

matches 'flags owner' "$(nft list table inet picket)"
guest nft flush ruleset
fails guest nft delete table inet picket
fails guest picket run --user runner --id lab
fails guest picket run --user runner --id second
expect lab "$(guest ls /run/picket)"
blocked tcp $OTHER4 7000
reaches tcp allowed.test 7000

reported "row(\"$OTHER4\"; \"blocked\") and .totals.inbound_refused > 0"
report '.result != "critical" and .controls.network == "verified"'
expect 'root 644 root 644 root 644' "$(guest stat -c '%U %a' \
    /run/picket/lab/{ready.json,report.json,events.jsonl} | paste -sd ' ')"
guest jq -se 'any(.destination == "secret.test")' /run/picket/lab/events.jsonl \
    >/dev/null
beat=$(jq .updated "$WORK/$GUARD.json")
reported ".updated > $beat"
