#!/bin/bash
# Every request to a proxy is checked, however it is cut or framed, and other
# protocols pass on every port.
# deadline: 120
. regress/harness/names.sh

far_start
sink_start
guard_start --allow allowed.test --allow allowed.test:80 \
    --allow allowed.test:3000-4000 --allow $OTHER4:3128 --allow $OTHER4:80 \
    --allow behind.test --allow behind.test:80 --allow '*.wild.test:80'
streams 'import sys
def tunnel(host, more=""):
    return f"CONNECT {host} HTTP/1.1\r\nHost: {host}\r\n{more}\r\n".encode()

def get(host):
    return request(host, f"http://{host}/")

def post(field, body, target="http://behind.test/"):
    return f"POST {target} HTTP/1.1\r\n{field}\r\n\r\n".encode() + body

def socks4(name):
    return b"\4\1\1\xbb\0\0\0\1me\0" + name.encode() + b"\0"

def bytewise(data):
    return [bytes([byte]) for byte in data]

OK, EVIL = tunnel("behind.test:443"), tunnel(BAD + ":443")
CHUNKED = "Transfer-Encoding: chunked"
SOCKS5 = b"\5\1\0\3" + vector(1, BAD.encode()) + b"\1\xbb"
for where in (dict(port=3128), dict(port=80),
              dict(port=3128, host=sys.argv[1]), dict(port=80, host=sys.argv[1])):
    for good in ([OK, hello("behind.test"), bytes(300000)],
                 [OK + hello("behind.test", 3000)], bytewise(OK),
                 [OK, OK, b"SSH-2.0-x\r\n"], [get("behind.test") * 50],
                 [get("a.wild.test") + get("b.wild.test") + get("behind.test")],
                 bytewise(get("c.wild.test")),
                 [post(f"Content-Length: {len(EVIL)}", EVIL), OK],
                 [post(CHUNKED, b"%x;a\r\n%s\r\n0\r\nA: b\r\n\r\n" % (len(EVIL), EVIL)), OK],
                 [socks4("behind.test"), hello("behind.test")]):
        passes(*good, **where)
    for bad in ([EVIL], bytewise(EVIL), [OK, EVIL], [OK + EVIL],
                [tunnel("behind.test:22")], [OK, hello(BAD)], [OK, hello_with()],
                [OK, request(BAD)], [get("behind.test"), get(BAD)],
                [get("a.wild.test") + get(BAD)],
                [request(BAD, "http://behind.test/")],
                [post("Content-Length: 3", b"abc"), EVIL],
                [post("Content-Length: 3000000", bytes(3000000)), EVIL],
                [post(CHUNKED, b"1\r\na\r\n0\r\n\r\n"), EVIL],
                [post(CHUNKED, b"1\na\n0\n\n")],
                [post(CHUNKED + "\r\nContent-Length: 3", b"")],
                [post("Content-Length : 3", b"abc")],
                [tunnel("behind.test:443", "Content-Length: 9\r\n")],
                [EVIL.lower()], [b"\r\n " + EVIL], [EVIL.replace(b"\r", b"")],
                [EVIL.replace(b" ", b"\t ")], [b"CONNECT other.test:443\r\n"],
                [b"GET http://other.test/\r\n"], [get("behind.test@" + BAD)],
                [b"GET urn:other.test:a b HTTP/1.1\r\n\r\n"],
                [socks4(BAD)], [socks4("behind.test"), hello(BAD)],
                [b"\5\1\0", SOCKS5], [b"\5\1\0junk", SOCKS5], [b"\5\xff\0", SOCKS5],
                [b"\5\1\0", b"\5\3\0\1" + bytes(6)]):
        refused(*bad, **where)
assert BAD.encode() not in refused(EVIL, port=3128)

for where in dict(port=3128), dict(port=80, host=sys.argv[1]):
    for honest in (b"SSH-2.0-x\r\n", b"EHLO a.test\r\nSTARTTLS\r\n", b"get x\r\n",
                   b"GET key\r\nSET a http://b.test/\r\n", b"QUIT\r\n",
                   b"\0\0\0\x08\4\xd2\x16\x2f", b"\x16\3\0\0\1\0\0\0" + bytes(782),
                   b"\4\1\0\0\7" + bytes(255), b"\5\1\0\0\7" + bytes(256),
                   b"\4\1\0\1\x8d\xa6" + bytes(258), b"\5\0\x0b\3\x10\0\0\0",
                   b"CONNECT {\"verbose\":false}\r\n", b"CONNECT\nhost:/\n\n\0",
                   b"OPTIONS rtsp://a.test/ RTSP/1.0\r\nCSeq: 1\r\n\r\n",
                   b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", hello_with(), hello(GOOD),
                   request("10.0.0.1:3128"), b"GET / HTTP/1.0\n\n", b"x" * 100000,
                   b"10.0.0.1 - - \"GET / HTTP/1.1\" 200\n", b"PROXY UNKNOWN\r\n",
                   request(GOOD, "/" + "x" * 40000), request(GOOD)[:19],
                   post("Content-Length: 9000000", bytes(9000000), "/")):
        passes(honest, **where)
    refused(request(GOOD), EVIL, **where)
    refused(b"GET / HTTP/1.1\nX: " + b"x" * 40000 + b"\n\n", EVIL, **where)
for named in hello(BAD), request(BAD):
    refused(named, port=3128)
    passes(named, port=3128, host=sys.argv[1])' $OTHER4

# A request that the server has not got cannot be replaced by another.
root_streams '
first = b"CONNECT behind.test:443 HTTP/1.1\r\n\r\n"
for last, gets_there in (first, True), (first.replace(b"behind", b"secret"), False):
    raw = Raw()
    raw.put(0, first)
    raw.put(len(first), first, lost=True)
    raw.put(len(first), last)
    assert raw.arrived() == first + last * gets_there'
guard_stop
refused_as proxy_request $OTHER4
report 'all(.findings[]; .code != "name_check_overload")'
