#!/bin/bash
# A connection made the moment that the answer arrives always passes.
. regress/harness/system.sh

far_start
for n in {1..200}; do
	echo "n$n.wild.test 60 A 198.18.0.$n"
done | zone
guard_start --allow '*.wild.test:7000' --wildcard-budget 200
job py '
import concurrent.futures, socket
def dial(n):
    with socket.socket() as sock:
        sock.connect((f"n{n}.wild.test", 7000))
        sock.sendall(b"word")
        assert sock.recv(4) == b"word"
list(concurrent.futures.ThreadPoolExecutor(16).map(dial, range(1, 201)))'
expect 200 "$(far_log | grep -c '^tcp 198.18.0.* word')"
