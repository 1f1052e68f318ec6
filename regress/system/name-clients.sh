#!/bin/bash
# Real clients reach the allowed name, and not another tenant of its address.
# deadline: 120
. regress/harness/names.sh

far_start
web_start allowed.test other.test
echo "$ALLOWED4 other.test" >>/etc/hosts
guard_start --allow allowed.test
for client in "${CLIENTS[@]}"; do
	fetch "$client" allowed.test 443 >/dev/null
	fails fetch "$client" other.test 443
done
far_never other.test
guard_stop

refused_as server_name other.test
report "row(\"other.test\"; \"blocked\").count >= ${#CLIENTS[@]}"
report 'row("other.test"; "blocked") | any(.actors[]; .name == "curl")'
report "row(\"allowed.test\"; \"allowed\").activities[] |
    select(.port == 443).count >= ${#CLIENTS[@]}"
matches 'blocked other.test: tcp 443.*curl' "$(guard_log)"
