#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/account.h"
#include "cli/problem.h"
#include "common/log.h"
#include "proto/msg.h"

/* To setuid(2) and its kin, all ones means "leave as it is". */
#define ID_LAST (UINT32_MAX - 1)

static bool
find_named(struct account *account, const char *user)
{
	bool numeric = number_from_text(&account->uid, user, ID_LAST);
	struct passwd *pw = numeric ? getpwuid(account->uid) : getpwnam(user);

	if (pw != NULL)
		*account = (struct account){ pw->pw_uid, pw->pw_gid };
	else if (numeric)
		account->gid = account->uid;
	else
		problem(PROBLEM_MACHINE,
		    "there is no user \"%.64s\"; name the job's user with --user",
		    user);
	return pw != NULL || numeric;
}

bool
account_find(struct account *account, const char *user)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (user != NULL)
		return find_named(account, user);
	*account = (struct account){ getuid(), getgid() };
	/* Anyone but root has only inherited these from an earlier sudo. */
	if (account->uid != 0 || uid == NULL)
		return true;
	if (number_from_text(&account->uid, uid, ID_LAST) && gid != NULL &&
	    number_from_text(&account->gid, gid, ID_LAST))
		return true;
	problem(PROBLEM_MACHINE,
	    "SUDO_UID and SUDO_GID must both be numbers; or use --user NAME");
	return false;
}

bool
account_check(const struct account *account)
{
	if (account->uid == 0)
		problem(PROBLEM_MACHINE,
		    "the job cannot run as root, who could undo the guard; use "
		    "sudo from an ordinary account, or --user NAME");
	else if (account->uid >= ROLE_UID(0) && account->uid < ROLE_UID(ROLES))
		problem(PROBLEM_MACHINE,
		    "uid %u is reserved for Picket's own processes; name "
		    "another user with --user",
		    account->uid);
	else
		return true;
	return false;
}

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

int
account_open(const struct account *account, const char *path, int flags,
    mode_t mode)
{
	gid_t own_gid = getegid(), *own_groups, *groups;
	int fd, error, nown;
	size_t count;

	flags |= O_CLOEXEC | O_NOCTTY;
	if (account == NULL || geteuid() != 0)
		return open(path, flags, mode);

	own_groups = xcalloc(NGROUPS_MAX, sizeof(*own_groups));
	groups = account_groups(account, &count);
	if ((nown = getgroups(NGROUPS_MAX, own_groups)) == -1 ||
	    setgroups(count, groups) == -1 || setegid(account->gid) == -1 ||
	    seteuid(account->uid) == -1)
		fatal("cannot take the rights of uid %u", account->uid);
	fd = open(path, flags, mode);
	error = errno;
	if (seteuid(0) == -1 || setegid(own_gid) == -1 ||
	    setgroups(nown, own_groups) == -1)
		fatal("cannot return to root's rights");
	free(groups);
	free(own_groups);
	errno = error;
	return fd;
}
