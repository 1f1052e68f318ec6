#!/bin/bash
# Picket and the published schema agree on what a config is.
. regress/harness/plan.sh

cat >base.json <<'END'
{"schema_version": 1, "mode": "block", "invocation_id": "job-1",
 "platform_profile": "none", "allowlist": [
 {"destination_type": "hostname", "destination": "*.A.test", "protocol": "tcp", "port": 443},
 {"destination_type": "ip", "destination": "2001:db8::7", "protocol": "udp", "port": 53},
 {"destination_type": "cidr", "destination": "192.0.2.0/24", "protocol": "tcp", "port": 22}]}
END
wanted='*.a.test/tcp/443 192.0.2.0/24/tcp/22 2001:db8::7/udp/53'
expect "$wanted" "$(rules --config base.json)"
sed -e 's/443/443.0/' -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' base.json >windows.json
expect "$wanted" "$(rules --config windows.json)"

# Each line is a change, and the error that it gives.
count=0
while IFS=% read -r change code; do
	count=$((count + 1))
	file=${code:+bad}${code:-good}-$count.case
	jq "$change" base.json >"$file"
	if [ -z "$code" ]; then
		expect job-1 "$(planned .id --config "$file")"
	else
		refusal 1 --config "$file" >/dev/null
		expect "$code" "$(jq -r .error.code error)"
	fi
done <<'END'
.allowlist = []%
.mode = "audit" | .container_policy = "disable" | .allow_github_artifacts = true%
.container_policy = "unsafe_preserve" | .allow_github_artifacts = true%
.platform_profile = "github_hosted_workflow_bootstrap_v5"%
del(.platform_profile) | .disable_broad_github_domains = true%
.schema_version = 2%invalid_schema_version
.mode = "Block"%invalid_mode
.invocation_id = "a--b"%invalid_invocation_id
.invocation_id = "a" * 65%invalid_invocation_id
.platform_profile = "v4"%invalid_platform_profile
.mode = "audit" | .container_policy = "keep"%invalid_container_policy
.mode = "audit" | .allow_github_artifacts = 1%invalid_allow_github_artifacts
.disable_broad_github_domains = "true"%invalid_json_configuration
.extra = 1%invalid_json_configuration
del(.allowlist)%invalid_json_configuration
.allowlist = ["a.test"]%invalid_json_configuration
.allowlist[0].extra = 1%invalid_json_configuration
del(.allowlist[0].port)%invalid_json_configuration
.allowlist[0].port = 65979%invalid_port
.allowlist[0].port = 443.5%invalid_port
.allowlist[0].port = "443"%invalid_port
.allowlist[0].protocol = "icmp"%invalid_protocol
.allowlist[0].destination_type = "url"%invalid_destination_type
.allowlist[0].destination = ""%invalid_destination
[.]%invalid_json_configuration
END
python3 - "$SOURCE/docs/schemas/config.schema.json" ./*.case <<'END'
import json, sys
from jsonschema import Draft202012Validator as Validator

schema = json.load(open(sys.argv[1]))
Validator.check_schema(schema)
for name in sys.argv[2:]:
    valid = Validator(schema).is_valid(json.load(open(name)))
    assert valid == name.startswith("./good"), name
END

jq 'del(.platform_profile) | .container_policy = "unsafe_preserve"' base.json >c
expect 'github-hosted unsafe_preserve' \
    "$(planned '"\(.profile) \(.container_policy)"' --config c)"
expect none "$(planned .profile --config c --default-profile none)"
expect none "$(planned .profile --config base.json --default-profile github-hosted)"
jq '.platform_profile = "github_hosted_workflow_bootstrap_v5"' base.json >c
expect github-hosted "$(planned .profile --default-profile none --config c)"
expect github "$(planned .profile --default-profile github)"
expect none "$(planned .profile --default-profile github --profile none)"
jq '.platform_profile = "github"' base.json >c
expect github "$(planned .profile --config c)"
jq '.allowlist[1].destination = "a.test" | .allowlist[2].prot = 1' base.json >c
said=$(refusal 1 --config c)
matches '^c: allowlist\[1\].destination "a.test": .* write hostname$' "$said"
matches '^c: allowlist\[2\].prot: unknown key; did you mean port' "$said"
expect 'allowlist.destination 1' "$(jq -r '.error | "\(.field) \(.index)"' error)"
sed '2s/^/"mode": "audit",/' base.json >c
matches '^c:2: .*duplicate' "$(refusal 1 --config c)"
matches 'limit of 1 MiB' "$(refusal 1 --config /dev/zero)"
