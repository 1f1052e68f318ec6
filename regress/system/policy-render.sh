#!/bin/bash
# A valid list gives the intended rules, and an invalid one gets an error for
# every mistake.
. regress/harness/plan.sh

printf '\xef\xbb\xbf# CI\r\n\r\nZ.test., https://a.test/ # two\r\n' >list
printf '%s\r\n' '*.b.test:80' 'ip 192.0.2.7 udp 53' a.test:22 z.test >>list
expect '*.b.test/tcp/80 192.0.2.7/udp/53 a.test/tcp/22 a.test/tcp/443 z.test/tcp/443' \
    "$(rules --allowlist list)"
matches '^\*\*\.b\.test/tcp/80 192' "$(rules --endpoints list)"
expect '' "$(rules --allowlist /dev/null)"
picket render-plan --allow a.test >plan.json
expect 1 "$(wc -l <plan.json)"
expect '[1,"render-plan","success",[{"destination":"a.test","protocol":"tcp","port":443,"origin":"user"}]]' \
    "$(jq -c '[.schema_version, .command, .status, .data.rules]' plan.json)"
matches '^  user +udp://\[2001:db8::7\]:53$' \
    "$(on_terminal 'picket render-plan --allow udp://[2001:db8::7]:53')"
matches '^\{"schema' "$(on_terminal 'picket render-plan --json')"

printf '%s\n' ok.test https://a.test/path 192.0.2.7/24 bücher.test \
    https://me:secret@a.test $'\e[2J##[error]x' >bad
said=$(refusal 1 --allowlist bad --allow a.test:0 --endpoints absent --allow '')
matches '^bad:2: "https://a.test/path": .* write https://a.test$' "$said"
matches '^bad:3: "192.0.2.7/24": .* write 192.0.2.0/24:443$' "$said"
matches '^bad:4: .* xn--bcher-kva.test$' "$said"
matches '^bad:5: .*password' "$said"
matches '^bad:6: "\\x1b\[2J"' "$said"
matches '^--allow: "a.test:0": bad port' "$said"
matches '^cannot read absent: No such file' "$said"
matches '^--allow: "": no entry' "$said"
lacks 'secret|ok.test' "$said"
matches '^picket: bad:3: ' "$(exits 1 on_terminal 'picket render-plan --allowlist bad')"
matches 'Is a directory' "$(refusal 1 --allowlist .)"

seq -f h%g.test 4096 >full
expect 4096 "$(planned '.rules | length' --allowlist full --allowlist full)"
matches 'limit of 4096 rules' "$(refusal 1 --allowlist full --allow @pypi)"
matches 'limit of 1 MiB' "$(refusal 1 --allowlist /dev/zero)"
seq 100000 >numbers
matches '^and 99500 more problems$' "$(refusal 1 --allowlist numbers)"

warned() {
	planned '[.warnings[].code] | join(" ")' --allow "$1"
}
for entry in '*.co.uk' '**.github.io' 'a-*.blob.core.windows.net' \
    '*.s3.eu-west-1.amazonaws.com' 'a.*.r2.cloudflarestorage.com' \
    '**.amazonaws.com **.amazonaws.com:80'; do
	expect open_wildcard "$(warned "$entry")"
done
expect 'broad_network broad_network' "$(warned '198.18.0.0/15 ::/0')"
expect shared_host "$(warned storage.googleapis.com)"
expect '' "$(warned '**.example.com *.me.github.io me.blob.core.windows.net
    192.0.2.0/24 2001:db8::/64 *.example.co.uk')"
