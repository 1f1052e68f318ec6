# The hosts that a GitHub-hosted runner needs. Each line is one of these:
#
#   budget NAME COUNT       the patterns that name this budget may match COUNT
#                           different names together
#   needed HOST             allowed, and looked up before the guard is ready
#   always ENTRY [BUDGET]   allowed
#   broad ENTRY [BUDGET]    allowed, except with --disable-broad-github-domains
#   root ADDRESS:PORT       allowed only for the machine's root
#   storage PATTERN BUDGET  allowed only for Runner.Worker; the * matches one to
#                           five digits
#
# A name that two patterns match is charged to the later budget first.

budget actions 8
budget githubapp 8
budget compute 16
budget accounts 4

# The job's lease, its live log and its results.
needed vstoken.actions.githubusercontent.com
needed pipelines.actions.githubusercontent.com
needed payload.pipelines.actions.githubusercontent.com
needed results-receiver.actions.githubusercontent.com
always actions-results-receiver-production.githubapp.com
always *.actions.githubusercontent.com actions
always *.*.actions.githubusercontent.com actions

# GitHub shuts down a machine that stops reporting to these, even in mid-job.
always hosted-compute-watchdog-prod-*-*.githubapp.com compute
always hosted-compute-request-orchestrator-prod-*-*.githubapp.com compute

broad github.com
broad api.github.com
broad release-assets.githubusercontent.com
broad *.githubapp.com githubapp

# The storage accounts for logs, summaries, artifacts and caches. Anyone can
# register a name of this form, so the pattern is not open to the job.
always productionresultssa9.blob.core.windows.net
always productionresultssa13.blob.core.windows.net
always productionresultssa15.blob.core.windows.net
always productionresultssa17.blob.core.windows.net
always productionresultssa19.blob.core.windows.net
storage productionresultssa*.blob.core.windows.net accounts

# Azure's WireServer, and its instance metadata.
root 168.63.129.16:80
root 168.63.129.16:32526
always 169.254.169.254:80
