#!/bin/bash
# --fail-on-violation turns a blocked name or packet into status 123.
. regress/harness/system.sh

far_start
policy=(--fail-on-violation --allow allowed.test:7000)
guard "${policy[@]}" -- dial-glibc allowed.test 7000 word
exits 9 guard "${policy[@]}" -- sh -c 'exit 9'
exits 123 guard "${policy[@]}" -- sh -c 'getent hosts other.test; true'
exits 123 guard "${policy[@]}" -- sh -c "dial-glibc $OTHER4 7000 word; true"
guard -- sh -c "dial-glibc $OTHER4 7000 word; true"
