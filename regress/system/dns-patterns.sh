#!/bin/bash
# Each form of wildcard admits its own names and no others.
. regress/harness/system.sh

far_start
zone <<<"*.test 60 A $ALLOWED4"
guard_start --allow '*.*.two.test:7000' --allow 'a.*.mid.test:7000' \
    --allow 'prod-*.part.test:7000' --allow '**.deep.test:7000'
for name in x.y.two a.x.mid prod-1.part x.deep x.y.z.deep; do
	reaches tcp $name.test 7000
done
for name in x.two x.y.z.two b.x.mid a.x.y.mid dev-1.part prod-1.x.part deep; do
	expect "$name REFUSED" "$name $(job rcode $name.test)"
	far_never $name.test
done
