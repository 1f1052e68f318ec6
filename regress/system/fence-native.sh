#!/bin/bash
# An allowed call has the same result as without a policy, whether the kernel,
# the supervisor or the library makes it.
. regress/harness/fence.sh

native=(/usr/bin/python3 -ISB "$HARNESS/native.py")
cp "$SOURCE/$BUILD/lib/libpicket.so" .
mkdir nofollow
mount -t tmpfs -o nosymfollow tmpfs nofollow
touch nofollow/file
ln -s . nofollow/link
trees="$HARNESS/**, ./nofollow/**, ./later/**, /nowhere/**"

# The folder does not exist yet, so the supervisor makes every call in it.
policy "allow read $trees" "allow write $trees" "allow delete $trees"
as_user "${native[@]}" calls later >expected
# An older Landlock could not stop its O_TRUNC, so the call is absent.
linux_is_at_least 6.2 ||
    sed -i -E '/^openat2 /s/ [A-Za-z0-9]+ \[[^]]*\]$/ ENOSYS []/' expected
grep -q "^symlink 'new/' ENOENT" expected
picket exec --policy p.fence -- "${native[@]}" calls later >got
diff expected got

as_user "${native[@]}" opens later >expected.opens
as_user "${native[@]}" opens later ./libpicket.so >got
diff expected.opens got

# Here Landlock enforces most rules, and no allowed call may count as a denial.
policy 'allow read /**' 'allow write /**' 'allow delete /**' 'deny read ./.env'
guard --fail-on-violation --policy p.fence -- "${native[@]}" calls later >got
diff expected got
