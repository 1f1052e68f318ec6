#!/bin/bash
# picket run attributes refusals to steps, root and containers, and still
# refuses when the roles that attribute them are dead.
. regress/lab/guest/lab.sh

far_start
boot
import_box
run_start --container-policy unsafe_preserve

# named DESTINATION-PATTERN FILTER
named() {
	jq -e "any(.network[] | select(.destination // \"\" | test(\"$1\")) |
	    .actors[]; $2)" guard.json >/dev/null
}
# A busy machine may miss a socket, so each case is tried several times.
for i in 1 2 3; do
	fails step "curl -s http://step$i.test; exit" GITHUB_ACTION=build
	fails guest curl -s "http://198.51.100.10$i"
done
fails guest docker run --rm box sh -c 'for i in 1 2 3; do
    wget -q http://box$i.test; wget -q http://198.51.100.11$i; done' 2>/dev/null
await named ^step '.name == "curl" and .step == "build" and
    (.parents | index("Runner.Worker"))'
await named '100.10.$' '.label | startswith("root: curl (PID")'
await named ^box '.label | startswith("container: ")'
await named '100.11.$' '.label | startswith("container: ")'

# A role is restarted three times, and stays dead the fourth time.
lives() {
	pid=$(role_pid "$1") && [ "$pid" != "$2" ]
}
port=8000
for role in probe fwd; do
	pid=0
	for _ in 1 2 3 4; do
		await lives $role "$pid"
		blocked tcp $OTHER4 $((++port))
		kill -KILL "$pid"
	done
	await not role_pid $role
	blocked tcp $OTHER4 $((++port))
	expect REFUSED "$(job rcode "after-$role.test")"
done
