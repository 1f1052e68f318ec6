#!/bin/bash
# Every host in a request's head must be allowed, on either port.
. regress/harness/names.sh

far_start
sink_start
guard_start --allow allowed.test --allow allowed.test:80
streams '
def head(*lines):
    return "\r\n".join(lines + ("", "")).encode()

GET = "GET / HTTP/1.1"
for port in 80, 443:
    for good in (request(GOOD), request(GOOD + ":80"),
                 head(GET, "hOsT:\tALLOWED.test "),
                 request(GOOD, f"http://{GOOD}/x"),
                 request(GOOD) + bytes(300000)):
        passes(good, port=port)
    for bad in (request(BAD), request(BAD + ":80"),
                head(GET, "HOST: " + BAD),
                request(GOOD, f"http://{BAD}/"),
                request(BAD, f"http://{GOOD}/"),
                head(GET, "Host: " + GOOD, "Host: " + BAD),
                head(GET, "Host: " + GOOD, "Host: " + GOOD),
                head("GET / HTTP/1.0"), b"GET /\r\n",
                head("PRI * HTTP/2.0") + b"SM\r\n\r\n"):
        assert refused(bad, port=port) == b""

passes(b"GET / HT", b"TP/1.1\r\nHost: allowed.test\r\n", b"\r\n")
refused(request(GOOD)[:-2], b"Host: other.test\r\n\r\n")

# A FIN would end the head for some servers.
sock = connect()
send(sock, request(BAD)[:-4])
sock.shutdown(socket.SHUT_WR)
assert is_reset(sock)'
guard_stop
refused_as server_name other.test
refused_as no_server_name $ALLOWED4
report 'row("allowed.test"; "allowed").activities[] |
    select(.port == 80).count == 6'
