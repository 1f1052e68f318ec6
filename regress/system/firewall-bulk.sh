#!/bin/bash
# A long transfer arrives whole.
. regress/harness/system.sh

far socat TCP-LISTEN:7000 SYSTEM:sha256sum &
head -c 20M /dev/urandom >data
expect "$(sha256sum <data)" "$(guard --allow $FAR4:7000 -- \
    socat -t 30 - TCP:$FAR4:7000,retry=100,interval=0.1 <data)"
