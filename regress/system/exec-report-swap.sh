#!/bin/bash
# The command cannot redirect the report to another file.
. regress/harness/system.sh

echo precious >/etc/precious
guard -- ln -sf /etc/precious guard.json
expect precious "$(cat /etc/precious)"
