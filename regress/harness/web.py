"""usage: web.py STATE

HTTP and HTTPS servers that greet the host asked for, and log:

    hello ADDRESS PORT SERVER-NAME
    http|https ADDRESS PORT HOST METHOD PATH
"""

import ssl

import server


def respond(conn, address, port, scheme="http"):
    with conn.makefile("rb") as stream:
        request = b" ".join(stream.readline().split()[:2])
        headers = {}
        while line := stream.readline().strip():
            key, _, value = line.partition(b":")
            headers[key.lower()] = value.strip()
        stream.read(int(headers.get(b"content-length", 0)))
    if not request:
        return
    host = headers.get(b"host", b"-")
    server.log(scheme, address, port, server.printable(host + b" " + request))
    # To git, this is an empty repository.
    body = b"" if b"/info/refs" in request else b"hello from %s\n" % host
    conn.sendall(b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
                 b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


def log_hello(conn, name, _):
    address, port = conn.getsockname()[:2]
    server.log("hello", server.plain(address), port, name or "-")


def respond_tls(conn, address, port):
    with context.wrap_socket(conn, server_side=True) as tls:
        respond(tls, address, port, "https")


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(f"{server.STATE}/cert.pem", f"{server.STATE}/key.pem")
context.sni_callback = log_hello
for http, https in (80, 443), (8080, 8443):
    server.serve_tcp("::", http, respond)
    server.serve_tcp("::", https, respond_tls)
server.run()
