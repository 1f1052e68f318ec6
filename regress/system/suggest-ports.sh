#!/bin/bash
# The suggestion has the right ports, and names where DNS gave the address.
. regress/harness/system.sh

far_start
web_start www.test
zone <<EOF
www.test 60 CNAME allowed.test
single 60 A 198.18.0.5
EOF
suggests '198.18.0.9:7000 [2001:db8:1::77]:7001 other.test:7001 single:7000'\
' udp://other.test:7000 www.test www.test:7000' '
    say tcp www.test 7000; curl -fsS https://www.test; say tcp other.test 7001
    say udp other.test 7000; say tcp single 7000
    say tcp 198.18.0.9 7000; say tcp 2001:db8:1::77 7001'
report '.suggested_allowlist | index("ip 198.18.0.9 tcp 7000") and
    index("hostname other.test udp 7000") and index("www.test")'
conforms report guard.json blocking.json

# It opens no more than that, and what block mode stops is not suggested.
cp list audited
fails guard --allowlist audited -- dial-glibc other.test 7000 secret
far_never secret
report '.suggested_allowlist == []'
report 'row("other.test"; "blocked").allow == ["other.test:7000"]'
lacks ' other.test:7000' "$(entries)"
matches '^# blocked, so not suggested: other.test:7000$' "$(cat list)"
