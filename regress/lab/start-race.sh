#!/bin/bash
# A connection that opens while the firewall goes in is neither reset nor
# reported, even if its address gets a grant later.
# deadline: 180
. regress/lab/guest/lab.sh

far_start
zone <<<"www.race.test 60 A $ALLOWED4"
serve sink.py
boot

# A container's idle connection has no socket on the machine itself.
import_box
guest docker run -d --name idle box sh -c "{
	echo -n GET
	for _ in \$(seq 1200); do [ -e /go ] || sleep 0.1; done
	printf ' /container HTTP/1.1\r\nHost: other.test\r\n\r\n'
	sleep 60
} | nc $ALLOWED4 80" >/dev/null
sink_has() {
	grep -rqs --include='stream.*' "$1" "$STATE"
}
await sink_has GET

# The client connects until the firewall refuses it, and keeps its latest
# connections. On each it later sends a request that the name check would refuse.
daemon client "
import collections, threading, time

def run():
    kept, lost = collections.deque(maxlen=100), 0
    for _ in range(30000):
        try:
            kept.append(socket.create_connection(('$ALLOWED4', 80), 10))
        except OSError:
            break
        time.sleep(0.0005)
    for _ in range(1200):
        if not os.path.exists('/run/go'):
            time.sleep(0.1)
    request = b'GET / HTTP/1.1\r\nHost: other.test\r\n\r\n'
    for s in kept:
        try:
            s.sendall(request)
            s.shutdown(socket.SHUT_WR)
            lost += s.recv(99) != request
        except OSError:
            lost += 1
    with open('/run/result', 'w') as file:
        print(lost, 'of', len(kept), file=file)

threading.Thread(target=run).start()
time.sleep(0.5)"

# A pattern is not looked up at the start, so the address stays closed until then.
run_start --allow '*.race.test:80' --container-policy unsafe_preserve
expect $ALLOWED4 "$(job lookup www.race.test)"
guest docker exec idle touch /go
await sink_has /container
guest touch /run/go
await test -s "$GUEST/run/result"
expect '0 of 100' "$(cat "$GUEST/run/result")"

# A new connection with the same request is refused.
fails job curl -sS -m 10 -H 'Host: other.test' http://www.race.test/
reported 'row("other.test"; "blocked").count == 1'
report 'tostring | test("name_check_overload") | not'
