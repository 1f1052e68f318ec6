#!/bin/bash
# The examples of docs/organisations.md give many repositories one list, and
# their reports merge into it.
# deadline: 300
. regress/lab/action/start.sh

# example NUMBER prints that block of YAML from the page, for the lab's actions.
example() {
	awk -v wanted="$1" '/^```/ { on = $0 == "```yaml" && ++n == wanted; next }
	    on' $SOURCE/docs/organisations.md |
		sed 's,OWNER/picket@SHA,owner/picket@v1,; s,ORG/guard,owner/guard,
		    s,actions/upload-artifact,owner/upload,'
}

# org_job NAME EXAMPLE VARS [INPUTS] starts a job that has that example as its
# first step, and saves its report at the end.
org_job() {
	workflow_start <<EOF
lab: {repository: owner/$1, vars: {$3}}
steps:
$(example "$2")
    ${4-}
- uses: owner/other@v1
- run: serve-steps
$(example 4)
EOF
}

mkdir "$WORK"/{guard,upload}
example 2 >"$WORK/guard/action.yml"
printf '\xef\xbb\xbfallowed.test:7000\r\nunused.test\r\n' >"$WORK/guard/allowlist.txt"
publish_action guard "$WORK/guard"
# Like actions/upload-artifact, this reaches a storage account from a step.
cat >"$WORK/upload/action.yml" <<EOF
inputs: {name: {}, path: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: >-
        curl -fsST '\${{ inputs.path }}'
        "https://$(account 3)/artifact/\${GITHUB_REPOSITORY#*/}.json"
EOF
publish_action upload "$WORK/upload"

github_start
zone <<<'third.test 60 A 198.51.100.41'
boot

# wrap TEXT runs a wrapper that gives the text to a Picket that is not enabled.
wrap() {
	mkdir -p "$WORK/contexts"
	echo "{inputs: {a: {default: b}}, runs: {using: composite, steps: [
	    {id: early, shell: bash, run: 'echo a=late >>\$GITHUB_OUTPUT'},
	    {uses: owner/picket@v1, if: 'false',
	     with: {enabled: false, allowlist: '$1'}}]}}" |
		expand >"$WORK/contexts/action.yml"
	publish_action contexts "$WORK/contexts"
	workflow <<<'{env: {A: c}, steps: [{uses: owner/contexts@v1}]}'
}

# A nested pre runs in spite of "if", and sees these contexts.
# shellcheck disable=SC2016
{
	wrap '${{ inputs.a }},${{ env.A }},${{ runner.os }},${{ steps.early.outputs.a }}.'
	logged 'allowlist: b,c,Linux,\.$'
	logged 'Picket is not enabled'
	for context in vars secrets; do
		fails wrap "\${{ $context.A }}"
		logged "Unrecognized named-value: '$context'"
	done
}

# Two repositories are audited, one by each method.
org_job one 1 'PICKET_MODE: audit, PICKET_ALLOWLIST: "allowed.test:7000\nunused.test"'
reaches tcp other.test 7000
workflow_end
end_audit
org_job two 3 'PICKET_MODE: audit' 'allow_github_artifacts: true'
reaches tcp third.test 7000
workflow_end
record 'all(.network[]; .decision == "allowed" or
    (.destination | contains("blob.core") | not))'

picket report --format allowlist "$GITHUB"/artifacts/{one,two}.json \
    >"$WORK/merged"
for line in {allowed,other,third}.test:7000 '# never used: unused.test'; do
	matches "^$line" "$(<"$WORK/merged")"
done

# The merged list, as a variable, serves block mode, which is the default. The
# upload fails without allow_github_artifacts.
end_audit
org_job three 1 "PICKET_ALLOWLIST: $(jq -Rs . "$WORK/merged")"
reaches tcp other.test 7000
reaches tcp third.test 7000
expect REFUSED "$(job rcode unused.test)"
fails workflow_end
fails test -e "$GITHUB/artifacts/three.json"

# The wrapper's file adds to the job's own list, from before the next pre hook.
restart_guest
org_job four 3 '' 'allowlist: third.test:7000
    allow_github_artifacts: true'
reaches tcp allowed.test 7000
reaches tcp third.test 7000
locked_down
matches Read-only "$(step "echo >${ACTION%/*/*}/guard/main/action.yml" 2>&1 || :)"
workflow_end
logged 'hook: 198.51.100.50 E'
logged 'guarded this job since its pre hook'
record 'row("198.51.100.20"; "blocked")'
cp "$GITHUB/artifacts/four.json" "$WORK"
GUARD=four report 'row("198.51.100.20"; "blocked")'

# A local wrapper starts at its step, and reads a checked-out file there.
restart_guest
cp -r "$WORK/guard" $DISK/srv
workflow_start <<'EOF'
steps:
  - run: sudo -n true && cp -r /srv/guard .
  - uses: ./guard
  - run: rm guard/allowlist.txt
  - run: serve-steps
EOF
reaches tcp allowed.test 7000
locked_down
workflow_end
record 'row("allowed.test"; "allowed")'
