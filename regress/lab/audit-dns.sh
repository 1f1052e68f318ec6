#!/bin/bash
# Under audit, a job that changes the machine's DNS gets the answers that it
# would get unguarded, and the report still names what it looked up.
# deadline: 180
. regress/lab/guest/lab.sh

rows() {
	reported "row(\"$1\"; \"would_block\") | ${2-true}"
}

far_start
zone <<-EOF
	*.corp.test rcode NXDOMAIN
	www.test 60 CNAME edge.cdn.test
	edge.cdn.test 1 A 198.18.0.1
EOF
nsd_start corp.test < <(
	for n in {1..6}; do echo "h$n 60 A 198.18.5.$n"; done
)
boot
step "sudo picket exec --mode audit --report /tmp/exec.json -- sh -ec '
    sudo resolvectl dns near0 $NSD4; sudo resolvectl domain near0 corp.test
    getent hosts h1; sudo resolvectl revert near0'"
matches h1.corp.test "$(guest jq -c .suggested_allowlist /tmp/exec.json)"

run_start --mode audit --allow allowed.test:7000
reaches tcp allowed.test 7000

# systemd-resolved's own queries are neither counted again nor reported.
expect $OTHER4 "$(job lookup other.test)"
step 'getent ahosts www.test'
rows other.test '.count == 1'

# A client of its own interface gets a new address for a cached alias's target.
moved() {
	[[ $(step 'resolvectl query -4 www.test') == *198.18.0.2* ]]
}
unzone '^edge'
zone <<<'edge.cdn.test 60 A 198.18.0.2'
await moved
job say tcp 198.18.0.2 7001
rows www.test '.allow == ["www.test:7001"]'

# A VPN adds its server and its search domain.
step "sudo resolvectl dns near0 $NSD4; sudo resolvectl domain near0 corp.test"
job say tcp h1.corp.test 7000
job say tcp h2 7000
matches 198.18.5.3 "$(step 'resolvectl query h3.corp.test')"
step 'sudo systemctl restart systemd-resolved'
job say tcp h4 7001
rows h1.corp.test '.allow == ["h1.corp.test:7000"]'
rows h2.corp.test '.allow == ["h2.corp.test:7000"]'
rows h3.corp.test
rows h4.corp.test '.allow == ["h4.corp.test:7001"]'
report "[.network[].destination] | all(. != \"$NSD4\" and . != \"edge.cdn.test\")"
step 'sudo resolvectl revert near0'
fails job say tcp h1.corp.test 7000

# resolv.conf is appended to, and then renamed over.
step "echo 'options ndots:2' | sudo tee -a /etc/resolv.conf
    printf 'nameserver $NSD4\nsearch corp.test\n' | sudo tee /etc/new
    sudo mv /etc/new /etc/resolv.conf" >/dev/null
job say tcp h5 7000
rows h5.corp.test '.allow == ["h5.corp.test:7000"]'

# It becomes a link to the job's own server, which has port 53 of every address.
step "sudo systemctl mask --now systemd-resolved
    echo 'nameserver 127.0.0.1' | sudo tee /etc/own
    sudo ln -sf own /etc/resolv.conf" &>/dev/null
socat UDP4-RECVFROM:53,fork UDP4:$NSD4:53 &
socat TCP4-LISTEN:53,fork,reuseaddr TCP4:$NSD4:53 &
await listening udp 53
await listening tcp 53
matches 'flags: qr aa' "$(job ask +tcp h6.corp.test)"
job say tcp h6.corp.test 7000
rows h6.corp.test '.allow == ["h6.corp.test:7000"]'
report '.result != "critical" and row("allowed.test"; "allowed")'
