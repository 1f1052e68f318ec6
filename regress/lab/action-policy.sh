#!/bin/bash
# The Action, and so picket run, enforces a policy's [network] rules, and treats
# ask as deny. It refuses the other sections.
# deadline: 120
. regress/lab/action/lib.sh

github_start
zone <<<"*.wild.test 60 A 198.18.1.1"
boot

# In audit mode, refused inputs leave the machine free for the next job.
fails workflow <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      mode: audit
      fail_on_violation: true
      policy: |
        [network]
        [process]
        allow command *
EOF
logged 'policy.*:2: only \[network\] rules'
expect '' "$(tables)"

workflow_start <<'EOF'
steps:
  - uses: owner/picket@v1
    with:
      allowlist: other.test:7000
      policy: |
        [network]
        allow host *.wild.test:7000
        ask host asked.wild.test
        deny host other.test
  - run: serve-steps
EOF
reaches tcp a.b.wild.test 7000
expect REFUSED "$(job rcode asked.wild.test)"
expect REFUSED "$(job rcode other.test)"
blocked tcp $OTHER4 7000
workflow_end
far_never 'asked.wild.test|other.test'
