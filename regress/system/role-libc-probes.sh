#!/bin/bash
# When libc tries to open one of its own files in a role, the call fails and the
# role survives.
. regress/harness/system.sh

install -m 666 /dev/null file
exits 2 confined read           # ENOENT
exits $((128 + 31)) confined write # SIGSYS
