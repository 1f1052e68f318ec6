# The hosts that any of GitHub's runners needs. Each line is one of these:
#
#   budget NAME COUNT       the patterns that name this budget may match COUNT
#                           different names together
#   on DEPLOYMENT[,...]     the lines that follow apply only to a runner of
#                           github.com, of ghe.com, or of an Enterprise "server"
#   needed HOST             allowed, and looked up before the guard is ready
#   always ENTRY [BUDGET]   allowed
#   broad ENTRY [BUDGET]    allowed, except with --disable-broad-github-domains
#   setup HOST              allowed with --runner-service, since the runner then
#                           downloads a job's actions behind the firewall
#   root ADDRESS:PORT       allowed only for the machine's root
#   storage PATTERN BUDGET  allowed only for Runner.Worker; the last * matches
#                           one to five digits
#
# An entry may end in $SERVER, which is TENANT.ghe.com or the server's host and
# port. A name that two patterns match is charged to the later budget first.
# Picket adds the hosts that the runner's own settings name.

budget actions 8
budget tenant 8
budget accounts 4

# The job's lease, its live log and its results.
on github.com,ghe.com
always *.actions.githubusercontent.com actions
always *.*.actions.githubusercontent.com actions
broad github.com
broad api.github.com
broad release-assets.githubusercontent.com
setup codeload.github.com

on github.com
needed vstoken.actions.githubusercontent.com
needed pipelines.actions.githubusercontent.com
needed payload.pipelines.actions.githubusercontent.com
needed results-receiver.actions.githubusercontent.com
always actions-results-receiver-production.githubapp.com

# The storage accounts for logs, summaries, artifacts and caches. Anyone can
# register a name of this form, so the pattern is not open to the job.
always productionresultssa9.blob.core.windows.net
always productionresultssa13.blob.core.windows.net
always productionresultssa15.blob.core.windows.net
always productionresultssa17.blob.core.windows.net
always productionresultssa19.blob.core.windows.net
storage productionresultssa*.blob.core.windows.net accounts

on ghe.com
needed results-receiver.actions.$SERVER
always actions.$SERVER
always *.actions.$SERVER tenant
always *.*.actions.$SERVER tenant
broad $SERVER
broad api.$SERVER

# Each region has its own storage accounts, such as prodweu01resultssa0.
storage prod*resultssa*.blob.core.windows.net accounts

on ghe.com,server
setup codeload.$SERVER
