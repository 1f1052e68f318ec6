"""usage: inflate.py [TEXT] <REPORT

Fills a report with made-up rows, up to its limit of 4 MiB. The text goes into
the names of hosts, processes and steps.
"""

import json
import sys

LIMIT = 4 << 20
STEPS = ("checkout", "install", "build", "test", "package")


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def row(number, time):
    host = f"host-{number}.{text}.test"
    decision = refusal if number % 4 else "allowed"
    step = STEPS[number // 1000 % len(STEPS)]
    return {
        "destination_kind": "hostname", "destination": host,
        "decision": decision, "count": 3 + number % 7,
        "first_seen": time, "last_seen": time,
        "activities": [
            {"kind": "dns_query", "query_type": "a", "count": 1},
            {"kind": "dns_query", "query_type": "aaaa", "count": 1},
            {"kind": "connection_attempt", "protocol": "tcp", "port": 443,
             "count": 1 + number % 7}],
        "actors": [{"label": f"runner: {text} (PID {number + 1})", "count": 1,
                    "pid": number + 1, "name": text, "parents": ["sh", "npm"],
                    "step": f"{step}-{text}"}],
        "allow": [host] if number % 4 else []}


text = sys.argv[1] if sys.argv[1:] else "node"
report = json.load(sys.stdin)
refusal = "blocked" if report["mode"] == "block" else "would_block"
size = len(compact(report))
while True:
    number = len(report["network"])
    new = row(number, report["started"] + 10 * number)
    size += len(compact(new)) + 1
    if new["allow"] and refusal == "would_block":
        size += len(compact(new["destination"])) + 1
    if size >= LIMIT:
        break
    report["network"].append(new)
    report["updated"] = new["last_seen"]
    if refusal == "would_block":
        report["suggested_allowlist"] += new["allow"]
sys.stdout.write(compact(report))
