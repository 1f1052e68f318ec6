#include <sys/capability.h>

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/account.h"
#include "cli/problem.h"
#include "common/confine.h"
#include "common/log.h"
#include "proto/msg.h"

/* To setuid(2) and its kin, all ones means "leave as it is". */
#define ID_LAST (UINT32_MAX - 1)

static uid_t caller; /* which account_become() does not change */
static bool is_reader;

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

	caller = getuid();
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

bool
account_is_caller(const struct account *account)
{
	return account->uid == caller;
}

int
named_descriptor(const char *path)
{
	static const char *const streams[] = { "/dev/stdin", "/dev/stdout",
		"/dev/stderr" };
	static const char *const folders[] = { "/dev/fd/", "/proc/self/fd/" };
	unsigned fd;

	for (size_t i = 0; i < nitems(streams); i++) {
		if (strcmp(path, streams[i]) == 0)
			return i;
	}
	for (size_t i = 0; i < nitems(folders); i++) {
		size_t len = strlen(folders[i]);

		if (strncmp(path, folders[i], len) == 0 &&
		    number_from_text(&fd, &path[len], INT_MAX))
			return fd;
	}
	return -1;
}

/* Leaves errno alone. */
static void
read_any_file(cap_flag_value_t may)
{
	cap_value_t right = CAP_DAC_READ_SEARCH;
	int error = errno;
	cap_t set;

	if (!is_reader)
		return;
	if ((set = cap_get_proc()) == NULL ||
	    cap_set_flag(set, CAP_EFFECTIVE, 1, &right, may) == -1 ||
	    cap_set_proc(set) == -1)
		fatal("cannot set capabilities");
	cap_free(set);
	errno = error;
}

int
account_open(const struct account *account, const char *path, int flags)
{
	int fd;

	if (account == NULL)
		read_any_file(CAP_SET);
	else if (geteuid() == 0)
		temporarily_use_uid(account);
	fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
	read_any_file(CAP_CLEAR);
	restore_uid();
	return fd;
}

/*
 * Another user's pipe cannot be opened again, nor can a socket. A file can, and
 * is then read from its start; but it is written where the descriptor stands.
 */
int
account_open_named(const struct account *account, const char *path, int flags)
{
	int fd = named_descriptor(path), has, fresh;

	if (fd == -1)
		return account_open(account, path, flags);
	has = fcntl(fd, F_GETFL) & O_ACCMODE;
	/* Those that we opened ourselves close on exec. */
	if (fcntl(fd, F_GETFD) != 0 ||
	    (has != O_RDWR && has != (flags & O_ACCMODE))) {
		errno = EBADF;
		return -1;
	}
	if (flags == O_RDONLY && lseek(fd, 0, SEEK_CUR) != -1 &&
	    (fresh = account_open(account, path, flags)) != -1)
		return fresh;
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static void
become(const struct account *account, uint64_t capabilities)
{
	struct identity id = { .uid = account->uid,
		.gid = account->gid,
		.capabilities = capabilities };
	gid_t *groups = account_groups(account, &id.ngroups);

	id.groups = groups;
	drop_privileges(&id);
	free(groups);
}

void
account_become(const struct account *account)
{
	become(account, 0);
}

void
account_become_reader(const struct account *account)
{
	become(account, CAP_BIT(CAP_DAC_READ_SEARCH));
	is_reader = true;
	read_any_file(CAP_CLEAR);
}
