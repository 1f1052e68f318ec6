#!/bin/bash
# The ClientHellos of real clients are checked correctly when they are split at
# random into TLS records and TCP segments.
# deadline: 120
. regress/harness/names.sh

far_start
sink_start
certify allowed.test
guard_start --allow allowed.test --allow allowed.test:7443
for client in "${CLIENTS[@]}"; do
	rm -f "$STATE/hello"
	fails fetch "$client" allowed.test 7443 &>/dev/null
	streams '
import random
random.seed(5)
real = open(f"{STATE}/hello", "rb").read()[5:]
assert GOOD.encode() in real

def cut(message):
    data = records(message, random.choice([1, 3, 50, 200, 16384]))
    at = sorted(random.sample(range(1, len(data)), random.randrange(6)))
    return [data[a:b] for a, b in zip([0] + at, at + [None])]

for _ in range(12):
    passes(*cut(real))
    refused(*cut(real.replace(GOOD.encode(), b"another.test")))'
done
guard_stop
report "row(\"another.test\"; \"blocked\").count == 12 * ${#CLIENTS[@]}"
