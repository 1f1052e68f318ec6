"""Turns a workflow file into the job message that GitHub sends a runner.

The file is a workflow with one job, or that job by itself. It may also have a
key "lab", with the members of DEFAULTS, for what GitHub would know about the
run. AgentJobRequestMessage in actions/runner defines the message.
"""

import base64
import re
import uuid

import yaml

DEFAULTS = {
    "environment": "github-hosted",  # becomes RUNNER_ENVIRONMENT
    "repository": "owner/project",
    "vars": {},
    "secrets": {},
    "server": "github.com",
    "api": "api.github.com",
    "run_service": "run-actions-1-azure-eastus.actions.githubusercontent.com",
    "launch": "launch.actions.githubusercontent.com",
    "results": "results-receiver.actions.githubusercontent.com",
    "codeload": "codeload.github.com",
    "storage": "productionresultssa3.blob.core.windows.net",
}
JOB_TOKEN = "ghs_job"
# The Listener decodes the runtime token, but checks no signature.
RUNTIME_TOKEN = ".".join(
    base64.urlsafe_b64encode(part).decode().rstrip("=") for part in (
        b'{"typ":"JWT","alg":"HS256"}', b'{"exp":4102444800}', b"signature"))
EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")
SEQUENCE, MAPPING, BASIC_EXPRESSION = 1, 2, 3


def load(path):
    """Returns the workflow, with every scalar as a string."""
    workflow = yaml.load(path.read_text(), yaml.BaseLoader)
    workflow["lab"] = {**DEFAULTS, **workflow.get("lab", {})}
    return workflow


def token(value):
    """Encodes a value as a TemplateToken, whose ${{ }} the runner expands."""
    if isinstance(value, dict):
        return {"type": MAPPING, "map": [
            {"Key": key, "Value": token(item)} for key, item in value.items()]}
    if isinstance(value, list):
        return {"type": SEQUENCE, "seq": [token(item) for item in value]}
    parts = EXPRESSION.split(value)
    if len(parts) == 1:
        return {"type": 0, "lit": value}
    texts = [text.replace("{", "{{").replace("}", "}}").replace("'", "''")
             for text in parts[::2]]
    pattern = "".join(f"{text}{{{number}}}"
                      for number, text in enumerate(texts[:-1])) + texts[-1]
    return {"type": BASIC_EXPRESSION,
            "expr": f"format('{pattern}', {', '.join(parts[1::2])})"}


def context(values):
    return {"t": 2, "d": [{"k": key, "v": value}
                          for key, value in values.items()]}


def reference(uses):
    if uses.startswith("docker://"):
        return {"type": "containerRegistry", "image": uses[len("docker://"):]}
    if uses.startswith("./"):
        return {"type": "repository", "repositoryType": "self", "path": uses}
    path, _, ref = uses.partition("@")
    owner, name, *folder = path.split("/", 2)
    return {"type": "repository", "repositoryType": "GitHub", "ref": ref,
            "name": f"{owner}/{name}", "path": "".join(folder)}


def condition(text):
    """GitHub adds success() to a condition that names no status function."""
    text = EXPRESSION.sub(r"\1", text)
    if re.search(r"\b(always|cancelled|failure|success)\(", text):
        return text
    return f"success() && ({text})"


def step(number, given):
    name = given.get("id", f"__step_{number}")
    if "run" in given:
        source, inputs = {"type": "script"}, {"script": given["run"]}
    else:
        source, inputs = reference(given["uses"]), given.get("with", {})
    return {
        "type": "action", "id": str(uuid.uuid4()), "enabled": True,
        "name": name, "contextName": name, "reference": source,
        "displayNameToken": given.get("name"), "inputs": token(inputs),
        "environment": token(given.get("env", {})),
        "condition": condition(given.get("if", "success()")),
        "continueOnError": given.get("continue-on-error") == "true"}


def message(workflow, job_id):
    lab = workflow["lab"]
    (name, job), = workflow.get("jobs", {"job": workflow}).items()
    secrets = {"github_token": JOB_TOKEN, "system.github.token": JOB_TOKEN,
               **lab["secrets"]}
    variables = {
        "DistributedTask.EnhancedAnnotations": "true",  # enables ::notice
        "system.github.job": name,
        "system.github.launch_endpoint": f"https://{lab['launch']}/",
        "system.github.results_endpoint": f"https://{lab['results']}/",
        "system.runnerEnvironment": lab["environment"]}
    github = {
        "repository": lab["repository"], "event_name": "push", "run_id": "7",
        "repository_owner": lab["repository"].split("/")[0],
        "run_attempt": "1", "ref": "refs/heads/main", "sha": "0" * 40,
        "workflow": "lab", "server_url": f"https://{lab['server']}",
        "api_url": f"https://{lab['api']}", "event": context({})}
    return {
        "messageType": "RunnerJobRequest", "jobId": job_id, "requestId": 1,
        "jobName": name, "jobDisplayName": name,
        "plan": {"planId": job_id, "planType": "actions", "version": 8},
        "timeline": {"id": job_id},
        "resources": {"endpoints": [{
            "name": "SystemVssConnection",
            "url": f"https://{lab['run_service']}/",
            "data": {"ResultsServiceUrl": f"https://{lab['results']}/"},
            "authorization": {"scheme": "OAuth", "parameters": {
                "AccessToken": RUNTIME_TOKEN}}}]},
        "variables": {
            **{key: {"value": value} for key, value in variables.items()},
            **{key: {"value": value, "isSecret": True}
               for key, value in secrets.items()}},
        # The runner expands an input's default only if it has every context.
        "contextData": {
            "github": context(github), "vars": context(lab["vars"]),
            "inputs": context({}), "needs": context({}), "matrix": None,
            "strategy": context({})},
        "environmentVariables": [token(job.get("env", {}))],
        "jobContainer": token(job["container"]) if "container" in job
        else None,
        "jobServiceContainers": token(job["services"]) if "services" in job
        else None,
        "steps": [step(*numbered) for numbered in enumerate(job["steps"])]}
