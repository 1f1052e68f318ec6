#!/bin/bash
# Bad policy is refused before anything changes, with line, entry and cause.
. regress/harness/system.sh

for entry in 'allowed.test:0' 'allowed.test:65536' '*.test' '198.18.0.1/24:80' \
    'ftp://allowed.test' 'a..test' '@no-such-preset'; do
	printf '%s\n' '# first' allowed.test "$entry" >list
	exits 125 picket exec --allowlist list -- touch ran 2>log
	matches 'list(:|, line | line )3' "$(cat log)"
	grep -F -- "$entry" log
	exits 125 picket exec --allow "$entry" -- touch ran
done
printf 'n%d.test\n' {0..4096} >list
exits 125 picket exec --allowlist list -- touch ran 2>log
matches '4,?096' "$(cat log)"
fails test -e ran -o -e /run/picket
clean
