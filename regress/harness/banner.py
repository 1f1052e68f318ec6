"""usage: banner.py STATE

A server on port 2525 that speaks first. It sends 1 MB, and then echoes.
"""

import server


def speak(client, *_):
    client.sendall(b"220 hello\r\n" + bytes(1000000 - 11))
    while data := client.recv(65536):
        client.sendall(data)


server.serve_tcp("::", 2525, speak)
server.run()
