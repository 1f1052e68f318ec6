#!/bin/bash
# The installed library builds its example both ways, needs only libc, and
# guards connections.
. regress/harness/system.sh

make -s -C "$SOURCE" install-library BUILD="$BUILD" PREFIX="$WORK/usr" >/dev/null
export PKG_CONFIG_PATH=$WORK/usr/lib/pkgconfig LD_LIBRARY_PATH=$WORK/usr/lib
cp usr/share/doc/picket/example/* .
read -ra flags < <(pkg-config --cflags --libs picket)
cc -Wall -Werror prompt.c "${flags[@]}" -o prompt
cc prompt.c -Iusr/include usr/lib/libpicket.a -o prompt-static
cc -std=c99 -pedantic -Werror -fsyntax-only usr/include/picket.h

expect '[libc.so.6]' \
    "$(readelf -d usr/lib/libpicket.so | awk '/NEEDED/ { print $NF }')"
expect '' "$(nm -gj --defined-only usr/lib/libpicket.a | sed '/^picket_/d')"
lacks '^(exit|abort|err|errx|perror|puts|stderr|stdout|(__)?v?f?printf.*)$' \
    "$(nm -uj usr/lib/libpicket.a)"

mkdir playground
./prompt-static example.fence write playground/note hello
expect hello "$(./prompt example.fence read playground/note)"
matches 'denied' "$(exits 1 ./prompt example.fence write note x 2>&1)"
exits 1 setsid -w ./prompt example.fence delete playground/note
exits 1 python3 "$HARNESS/answer.py" n ./prompt example.fence delete playground/note
[ -e playground/note ]
matches 'example.fence:10: run /usr/bin/rm note\?' "$(python3 \
    "$HARNESS/answer.py" y ./prompt example.fence run playground rm note)"
[ ! -e playground/note ]

far_start
zone <<<"hidden.test 60 A 198.18.0.9"
cat >net.fence <<END
[network]
allow host allowed.test, hidden.test, $OTHER4:7001
deny host 198.18.0.0/24, allowed.test:7001
ask host other.test
END
./prompt net.fence connect allowed.test 7000
far_got "packet tcp ($ALLOWED4|$ALLOWED6) 7000"
./prompt net.fence connect $OTHER4 7001
for to in 'allowed.test 7001' 'hidden.test 7000' "$OTHER4 7000" 'other.test 7000'; do
	# shellcheck disable=SC2086
	matches 'denied|not approved' "$(exits 1 setsid -w ./prompt net.fence connect $to 2>&1)"
done
far_never "198.18.0.9|other.test|$OTHER4 7000|($ALLOWED4|$ALLOWED6) 7001"
python3 "$HARNESS/answer.py" y ./prompt net.fence connect other.test 7000
far_got "packet tcp ($OTHER4|$OTHER6) 7000"
