#!/bin/bash
# Four storage accounts open for the trusted Worker alone, and the WireServer
# opens for root alone.
. regress/lab/guest/storage.sh
. regress/lab/guest/lab.sh

far_start
profile_zone
web_start "$(account 1)"
boot
run_start --profile github-hosted --allow '*1.blob.core.windows.net'

resolves 19 job python3
not resolves 1 job python3
expect 0 "$(queries "$(account 1)")"
worker_resolves 1
# The Worker's look-up does not come back as one of systemd-resolved's, and a
# step cannot use that daemon to open an account.
reported "row(\"$(account 1)\"; \"allowed\")"
report '[.network[].actors[].name] | all(. != "systemd-resolved")'
fails step "resolvectl query $(account 1)" 2>/dev/null
fails step "resolvectl query $(account 7)" 2>/dev/null
expect 0 "$(queries "$(account 7)")"
worker "import ssl, urllib.request
urllib.request.urlopen('https://$(account 1)/log',
    context=ssl._create_unverified_context())"
far_got "https $STORAGE4 443 $(account 1) GET /log"
# Storage accounts share addresses, but a grant for one does not open the name
# of another.
pretend() {
	job curl -skm 10 --resolve "$1:443:$STORAGE4" "https://$1/" >/dev/null
}
pretend "$(account 19)"
fails pretend "$(account 6)"
far_never "$(account 6)"
# Now the first is in the cache.
not resolves 1 job python3
not resolves 1 impostor
not resolves 1 guest python3

# The Worker shares this socket with a child.
worker "import socket, subprocess, sys
sys.path.insert(0, '/usr/lib/lab')
import wire
s = socket.socket(type=socket.SOCK_DGRAM)
s.connect(('$UPSTREAM4', 53))
child = subprocess.Popen(['sleep', '60'], pass_fds=[s.fileno()])
s.send(wire.query('$(account 1)'))
assert s.recv(512)[3] & 15 == 5
child.kill()
child.wait()
s.send(wire.query('$(account 1)', ident=0x0707))
while (reply := s.recv(512))[:2] != b'\7\7':
    pass
assert reply[3] & 15 == 0"

blocked tcp $WIRESERVER 7000
guest curl -sf "http://$WIRESERVER/" >/dev/null
fails job curl -s "http://$WIRESERVER/"
guest bash -c ". /usr/lib/lab/client.sh; say tcp $WIRESERVER 7000"
job curl -sf "http://$METADATA/" >/dev/null

# The identity of the Worker and the budget both survive a restart of the role
# that keeps them.
worker_resolves 2
kill -KILL "$(role_pid probe)" "$(role_pid resolver)"
await worker_resolves 3
worker_resolves 45678
not worker_resolves 5
worker_resolves 1
eventually '.warnings | .results_storage_authorizations_truncated and
    .results_storage_attribution_failures >= 1 and
    .results_storage_rejections >= 5 and .github_artifact_authorizations == 0'
report '[.storage_accounts[] | .origin] | group_by(.) | map([.[0], length]) ==
    [["platform", 5], ["runner_worker", 4]]'
report "row(\"$(account 5)\"; \"blocked\").reason == \"results_storage_budget\""

# The directory is read-only, so root replaces the file from below that mount.
guest unshare -m sh -c 'cd /home/runner/actions-runner/cached && umount bin &&
    cp bin/Runner.Worker bin/new && mv bin/new bin/Runner.Worker'
not worker_resolves 1
