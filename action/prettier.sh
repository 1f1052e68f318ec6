#!/bin/sh
# usage: prettier.sh TOOLS --check|--write
exec "$1/bin/node" "$1/npm/node_modules/.bin/prettier" --no-config --use-tabs \
    --tab-width 4 --log-level warn "$2" action/*.mjs sandbox/*.mjs \
    regress/action/*.mjs regress/action/fetch/*.mjs
