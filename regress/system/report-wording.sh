#!/bin/bash
# A rendered report claims no more than happened, and shows every omission.
. regress/harness/system.sh

far_start
GUARD=audit guard_script 'lookup other.test' --mode audit
guard_script 'lookup allowed.test' --allow allowed.test
jq '.omissions += {lost_samples: 71, network_rows: 72, actor_entries: 73,
    unparsed_findings: 74, findings: 75, list_entries: 76, events: 77}' \
    guard.json >lossy.json
jq '.result = "critical" | .controls.sudo = "critical_drift" | .findings =
    [{severity: "critical", code: "sudo_drift", detail: "a file", count: 1}]' \
    guard.json >drifted.json

for format in text markdown html; do
	show() {
		picket report --format $format "$@" | sed '/<style>/,/<.style>/d'
	}
	page=$(show audit.json)
	matches 'would block 1 destination' "$page"
	lacks '[Bb]locked|tcp|[Cc]onnect' "$page"
	matches 'would block 1.*not enforced.*other\.test.*[Ss]uggested' \
	    "${page//$'\n'/ }"

	matches 'stayed within the policy' "$(show guard.json)"
	page=$(show lossy.json)
	for count in {71..77}; do
		matches ": (\`|<code>)?$count" "$page"
	done

	# In either merge order, one job of a matrix does not hide the result of
	# another.
	for page in "$(show {guard,drifted}.json)" "$(show {drifted,guard}.json)"; do
		matches 'did not hold.*changed while guarded.*sudo_drift: a file' \
		    "${page//$'\n'/ }"
	done
done
lacks 'blocked|::warning' "$(picket report --format annotations audit.json)"
matches '^# .*may be missing' "$(picket report --format allowlist lossy.json)"
