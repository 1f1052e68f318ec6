"""usage: mark.py TEXT HARDWARE-ADDRESS

Sends the far host's log a mark in a raw frame, which no firewall sees.
"""

import socket
import struct
import sys

ETH_P_IP = 0x0800
SYNC_PORT = 9

ip = struct.pack("!B8xB10x", 0x45, socket.IPPROTO_UDP)
udp = struct.pack("!2xH4x", SYNC_PORT)
link = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
far = bytes.fromhex(sys.argv[2].replace(":", ""))
link.sendto(ip + udp + sys.argv[1].encode(), ("near0", ETH_P_IP, 0, 0, far))
