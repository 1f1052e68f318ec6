#!/bin/bash
# With artifacts allowed, the Worker's descendants share its four accounts.
. regress/lab/guest/storage.sh
. regress/lab/guest/lab.sh

far_start
profile_zone
boot
import_box
run_start --profile github-hosted --allow-github-artifacts \
    --sudo-policy unsafe_preserve --container-policy unsafe_preserve

resolves 1 job python3
not resolves 1 job sudo -u nobody python3
not resolves 1 job sudo python3
not resolves 1 job sudo unshare --pid --fork setpriv --reuid runner python3
not resolves 1 guest setpriv --reuid runner python3
matches REFUSED "$(job docker run --rm box nslookup "$(account 1)" 2>&1 || :)"
matches $STORAGE4 "$(job docker run --rm box nslookup "$(account 9)" 2>&1 || :)"
# Root in a container does not get the access that root on the machine has.
matches refused "$(job docker run --rm box nc $WIRESERVER 7000 2>&1 || :)"

worker_resolves 2
resolves 2 job python3
resolves 3 job python3
resolves 4 job python3
not resolves 5 job python3
not worker_resolves 5
eventually '.warnings | .github_artifact_authorizations == 3 and
    .github_artifact_uploads_enabled and .results_storage_authorizations_truncated'
report '[.storage_accounts[5:][].origin] ==
    ["artifacts", "runner_worker", "artifacts", "artifacts"]'
text=$(picket report guard.json | xargs -d '\n' | tr -s ' ')
matches 'any step can send data' "$text"
matches "opened for a step.*$(account 1)" "$text"
