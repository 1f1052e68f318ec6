#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/log.h"
#include "common/uidswap.h"

static gid_t own_gid, *own_groups;
static int nown;

gid_t *
account_groups(const struct account *account, size_t *count)
{
	const struct passwd *pw = getpwuid(account->uid);
	gid_t *groups = xcalloc(NGROUPS_MAX, sizeof(*groups));
	int found = pw == NULL ? 1 : NGROUPS_MAX;

	groups[0] = account->gid;
	if (pw != NULL &&
	    getgrouplist(pw->pw_name, account->gid, groups, &found) == -1)
		fatalx("%s is in too many groups", pw->pw_name);
	*count = found;
	return groups;
}

void
temporarily_use_uid(const struct account *account)
{
	size_t count;
	gid_t *groups = account_groups(account, &count);

	own_gid = getegid();
	own_groups = xcalloc(NGROUPS_MAX, sizeof(*own_groups));
	if ((nown = getgroups(NGROUPS_MAX, own_groups)) == -1 ||
	    setgroups(count, groups) == -1 || setegid(account->gid) == -1 ||
	    seteuid(account->uid) == -1)
		fatal("cannot take the rights of uid %u", account->uid);
	free(groups);
}

void
restore_uid(void)
{
	int error = errno;

	if (own_groups == NULL)
		return;
	if (seteuid(0) == -1 || setegid(own_gid) == -1 ||
	    setgroups(nown, own_groups) == -1)
		fatal("cannot return to root's rights");
	free(own_groups);
	own_groups = NULL;
	errno = error;
}
