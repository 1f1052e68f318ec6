#!/bin/bash
# Under picket run, the name check works for steps, for containers, under a
# nested exec, and across the restart of a role.
# deadline: 150
. regress/lab/guest/lab.sh

# as_host NAME asks allowed.test's address for that host, without a look-up.
as_host() {
	echo "curl -sk -m 10 --resolve $1:443:$ALLOWED4 https://$1/"
}

greets() {
	[ "$(step "$(as_host "$1")")" = "hello from $1" ]
}

# boxed NETWORK NAME
boxed() {
	step "docker run --rm --network $1 box \
	    wget -qO- --header 'Host: $2' http://allowed.test/" 2>&1 || :
}

far_start
web_start allowed.test other.test
serve proxy.py
zone <<EOF
a.wild.test 1 A $ALLOWED4
second.test 60 A $ALLOWED4
EOF
boot
import_box
exec {old}<>"/dev/tcp/$ALLOWED4/80"
run_start --container-policy unsafe_preserve --sudo-policy unsafe_preserve \
    --allow allowed.test --allow allowed.test:80 --allow second.test \
    --allow '*.wild.test' --allow $OTHER4:3128

await greets allowed.test
exits 35 step "$(as_host other.test)"
reported 'row("other.test"; "blocked") | .reason == "server_name" and
    any(.actors[]; .name == "curl")'

printf 'GET / HTTP/1.1\r\nHost: old.test\r\n\r\n' >&$old
far_got "http $ALLOWED4 80 old.test"

for network in bridge host; do
	expect 'hello from allowed.test' "$(boxed $network allowed.test)"
	matches reset "$(boxed $network boxed.test)"
done
reported 'row("boxed.test"; "blocked").count == 2'

# tunnel NETWORK NAME asks the proxy for that host from a container.
tunnel() {
	step "docker run --rm --network $1 box sh -c \
	    \"(printf 'CONNECT $2:443 HTTP/1.1\\r\\n\\r\\n'; sleep 1) | nc $OTHER4 3128\"" 2>&1 || :
}

for network in bridge host; do
	matches '200 OK' "$(tunnel $network second.test)"
	lacks '200 OK' "$(tunnel $network behind.test)"
done
far_never 'proxy behind.test:443'
reported 'row("behind.test"; "blocked").count == 2'

# The name check does not apply to a web server in a container.
step "docker run -d --name web -p 8000:80 box sh -c \
    'echo inside >index.html; httpd -f'" >/dev/null
web=$(step "docker inspect -f '{{.NetworkSettings.IPAddress}}' web")
await step "curl -sf http://$web/ http://127.0.0.1:8000/" >/dev/null

# Both guards must agree.
inner='sudo picket exec --allow allowed.test -- sh -c'
inner="$inner 'getent hosts allowed.test >/dev/null;"
expect 'hello from allowed.test' "$(step "$inner $(as_host allowed.test)'")"
greets second.test
exits 35 step "$inner $(as_host second.test)'"

job lookup a.wild.test >/dev/null
unzone a.wild.test
for role in flowd fwd; do
	kill -KILL "$(role_pid $role)"
	reported "any(.findings[]; .code == \"${role}_died\")"
	await greets a.wild.test
	exits 35 step "$(as_host other.test)"
done

# Once flowd has used up its restarts, no new connection gets a byte through.
for deaths in 2 3 4; do
	await role_pid flowd >/dev/null
	kill -KILL "$(role_pid flowd)"
	reported "[.findings[] | select(.code == \"flowd_died\").count] |
	    add == $deaths"
done
fails step "curl -s -m 1 http://allowed.test/late"
far_never 'other.test|boxed.test|/late'
