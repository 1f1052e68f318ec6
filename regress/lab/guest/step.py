"""usage: step.py SOCKET script|python|exit TEXT [NAME=VALUE...]

Has serve_steps.py run the text with our standard streams, or exit with the
text as its status.
"""

import json
import socket
import sys

path, kind, text, *env = sys.argv[1:]
request = {kind: text, "env": dict(pair.split("=", 1) for pair in env)}
worker = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
worker.connect(path)
socket.send_fds(worker, [json.dumps(request).encode()], [0, 1, 2])
sys.exit(int(worker.recv(16) or 125))
