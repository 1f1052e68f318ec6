# What a GitHub-hosted runner needs besides the rules of github.profile, which
# describes the format.

budget githubapp 8
budget compute 16

# GitHub shuts down a machine that stops reporting to these, even in mid-job.
always hosted-compute-watchdog-prod-*-*.githubapp.com compute
always hosted-compute-request-orchestrator-prod-*-*.githubapp.com compute

broad *.githubapp.com githubapp

# Azure's WireServer, and its instance metadata.
root 168.63.129.16:80
root 168.63.129.16:32526
always 169.254.169.254:80
