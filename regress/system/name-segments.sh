#!/bin/bash
# In whatever order the segments arrive, the server gets only bytes that flowd
# has checked.
. regress/harness/names.sh

far_start
sink_start
guard_start --allow allowed.test
root_streams '
good, bad = request(GOOD), request("another.test")
name = good.index(b"allowed")

def sent(*segments):
    conn = Raw()
    for segment in segments:
        conn.put(*segment)
    return conn

def is_stopped(conn, having):
    conn.put(len(having), good[len(having):])
    return is_reset(conn.sock) and conn.arrived() == having

# The segments are reordered, duplicated and overlapping.
def shuffled(data):
    return sent((30, data[30:]), (10, data[10:32]), (0, data[:5]),
                (0, data[:5]), (3, data[3:12]))
assert shuffled(good).arrived() == good
assert len(shuffled(bad).arrived()) < len(bad)

# A retransmission has different content.
assert is_stopped(sent((0, bad[:name + 5]), (0, good)), bad[:name + 5])

# A retransmission differs from an allowed copy that never arrived.
conn = Raw()
conn.put(0, good, lost=True)
assert conn.arrived() == b""
conn.put(0, bad)
assert is_stopped(conn, b"")
conn = Raw()
conn.put(0, good, lost=True)
assert conn.arrived() == b""
conn.put(0, good)
assert conn.arrived() == good

# An allowed head is not at the start of the stream.
assert sent((len(bad), good), (0, bad)).arrived() == b""
assert sent((-len(good), good), (0, bad)).arrived() == b""

# The head has an urgent byte, which the server would leave out.
assert is_stopped(sent((0, b"", ACK | URG, name + 1)), b"")
assert is_stopped(sent((0, good, ACK | URG, name + 1)), b"")

# A FIN comes in the middle of an allowed name.
conn = Raw()
conn.put(0, good, lost=True)
conn.put(0, good[:name + 10], ACK | FIN)
assert is_stopped(conn, b"")

# A SYN makes an open connection wait for the check again.
conn = sent((0, good))
assert conn.arrived() == good
conn.put(5000, b"", SYN, lost=True)
assert conn.arrived() == good
conn.put(len(good), bad)
assert conn.arrived() == good'
