"""A recursive resolver that answers from the file STATE/zone.

The file is read again for each query. NAME may be a glob. Its lines are:

    NAME TTL TYPE DATA...             a record; DATA may be 0xHEX
    NAME stray OWNER TTL TYPE DATA... put into every answer for NAME
    NAME rcode RCODE                  that code, and no records
    NAME slow SECONDS                 a late answer
    NAME hold                         no answer until this line is removed
    NAME silent [udp|tcp]             no answer
    NAME lose-first [COUNT]           no answer to the first queries
    NAME truncate                     over UDP, only the TC bit
    NAME garbage                      an answer that ends inside a record
    NAME wrong-id                     an answer to another query
    NAME partial                      the answer ends with NAME's own CNAME
    NAME no-edns                      a bare FORMERR header for an EDNS query
    NAME decoy FIELD OWNER TTL TYPE DATA...
                                      first a datagram with that record, and
                                      with a wrong FIELD: id, name or type

In any line, {turn} counts from 1 to 20 and round again, once in a minute.

It logs "dns udp|tcp ADDRESS NAME TYPE HEX", with the whole query in hex.
"""

import collections
import fnmatch
import time

import server
import wire

CHAIN_MAX = 32
QUESTION_NAME = b"\xc0\x0c"
OPT = b"\0\0\x29\x10\0" + bytes(6)

lost = collections.Counter()


def lines_for(name):
    """The lines for the name itself, else those whose glob matches it."""
    with open(f"{server.STATE}/zone") as zone:
        turn = str(1 + int(time.monotonic()) // 3 % 20)
        lines = [line.replace("{turn}", turn).split()
                 for line in zone if line.strip()]
    name = name.lower()
    return ([rest for owner, *rest in lines if owner == name] or
            [rest for owner, *rest in lines
             if "*" in owner and fnmatch.fnmatchcase(name, owner)])


def script_for(name):
    return {line[0]: line[1:] for line in lines_for(name)}


def resolve(name, kind):
    """Returns the code and the records, following aliases."""
    records, seen, owner = [], [], QUESTION_NAME
    while name not in seen and len(seen) < CHAIN_MAX:
        seen.append(name)
        lines = lines_for(name)
        if not lines:
            return "NXDOMAIN", records
        for first, *rest in lines:
            if first == "stray":
                records.append(wire.record(wire.name(rest[0]), *rest[1:]))
            elif first.isdigit() and rest[0] in (kind, "CNAME"):
                records.append(wire.record(owner, first, *rest))
                if rest[0] != kind:
                    name = rest[1]
        if ["partial"] in lines:
            break
        owner = wire.name(name)
    return "NOERROR", records


def build(query, transport, script):
    name, kind, end = wire.question(query)
    ident, _, _, _, _, edns = wire.HEADER.unpack_from(query)
    if edns and "no-edns" in script:
        return wire.HEADER.pack(ident, wire.QR | wire.RCODES.index("FORMERR"),
                                0, 0, 0, 0)
    rcode, records = resolve(name, kind)
    if "rcode" in script:
        rcode, records = script["rcode"][0], []
    flags = wire.QR | wire.RD | wire.RA | wire.RCODES.index(rcode)
    limit = int.from_bytes(query[end + 3:end + 5], "big") if edns else 512
    size = end + sum(map(len, records)) + len(OPT)
    if transport == "udp" and ("truncate" in script or size > limit):
        flags, records = flags | wire.TC, []
    if "wrong-id" in script:
        ident ^= 1
    reply = (wire.HEADER.pack(ident, flags, 1, len(records), 0, edns) +
             query[wire.HEADER.size:end] + b"".join(records))
    return reply[:-2] if "garbage" in script else reply + OPT * edns


def decoy(query, field, owner, *record):
    name, kind, _ = wire.question(query)
    ident = wire.HEADER.unpack_from(query)[0] ^ (field == "id")
    question = wire.query(owner if field == "name" else name,
                          "NULL" if field == "type" else kind)
    return (wire.HEADER.pack(ident, wire.QR | wire.RD | wire.RA, 1, 1, 0, 0) +
            question[wire.HEADER.size:] +
            wire.record(wire.name(owner), *record))


def answer(query, reply, transport, address):
    name, kind, _ = wire.question(query)
    script = script_for(name)
    server.log("dns", transport, address, name or ".", kind, query.hex())
    if "lose-first" in script:
        lost[name] += 1
        if lost[name] <= int(*script["lose-first"] or [1]):
            return
    if "decoy" in script and transport == "udp":
        reply(decoy(query, *script["decoy"]))
    while "hold" in script:
        time.sleep(0.02)
        script = script_for(name)
    if "slow" in script:
        time.sleep(float(script["slow"][0]))
    if script.get("silent") not in ([], [transport]):
        reply(build(query, transport, script))


def handle_udp(query, reply, address, _):
    answer(query, reply, "udp", address)


def handle_tcp(conn, address, _):
    with conn.makefile("rb") as stream:
        while query := wire.read_framed(stream):
            server.spawn(answer, query, lambda out: conn.sendall(
                wire.framed(out)), "tcp", address)
