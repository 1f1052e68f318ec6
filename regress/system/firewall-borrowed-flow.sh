#!/bin/bash
# The job cannot take over a flow that another process opened and left.
. regress/harness/system.sh

far_start
guard_start --allow "ip $ALLOWED4 udp 7000"
send='
import socket, sys
sock = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
sock.bind(("", 5555))
sock.sendto(sys.argv[2].encode(), (sys.argv[1], 7000))
sock.recv(64)'
py "$send" $OTHER4 outsider
fails job py "$send" $OTHER4 secret
job py "$send" $ALLOWED4 word
far_never secret
