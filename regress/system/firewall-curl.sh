#!/bin/bash
# curl reaches an allowed host, and fails on any other.
. regress/harness/system.sh

far_start
web_start allowed.test other.test
expect 'hello from allowed.test' \
    "$(picket exec --allow allowed.test -- curl -sS https://allowed.test 2>log)"
far_got 'https [^ ]+ 443 allowed.test GET /'
matches 'allowed\.test' "$(cat log)"

exits 6 picket exec --allow allowed.test -- curl -s https://other.test 2>log
matches 'other\.test' "$(cat log)"
matches '[Bb]locked' "$(cat log)"
for url in https://$OTHER4 "https://[$OTHER6]" http://allowed.test \
    https://allowed.test:8443; do
	exits 7 guard --allow allowed.test -- curl -s "$url"
done
far_never "other.test|$OTHER4|$OTHER6|80|8443"
