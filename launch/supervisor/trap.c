/* Reading a trapped call's arguments, and answering it. */
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launch/supervisor/supervisor.h"

/* A string is read in steps, none of which crosses into another page. */
#define STRING_STEP 256
#define PAGE_MIN    4096

uint64_t
trap_arg(const struct trap *t, unsigned place)
{
	uint64_t arg = place == 0 ? 0 : t->notif.data.args[place - 1];

	return t->narrow ? (uint32_t)arg : arg;
}

int
trap_flags(const struct trap *t)
{
	return t->call->implied | (int)trap_arg(t, t->call->flags);
}

enum last_link
trap_last_link(const struct trap *t)
{
	return trap_flags(t) & AT_SYMLINK_NOFOLLOW ? LINK_KEPT : LINK_FOLLOWED;
}

int
trap_folder(const struct trap *t, unsigned which)
{
	unsigned place = t->call->at[which].folder;

	return place == 0 ? AT_FDCWD : (int)trap_arg(t, place);
}

bool
trap_copy(const struct trap *t, uint64_t address, void *to, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec here = { to, size }, there = { (void *)address, size };

	return process_vm_readv(t->notif.pid, &here, 1, &there, 1, 0) ==
	    (ssize_t)size;
}

int
trap_string(const struct trap *t, uint64_t address, char *text, size_t size)
{
	for (size_t got = 0, step; got < size; got += step) {
		step = MIN(size - got, STRING_STEP);
		step = MIN(step, PAGE_MIN - (address + got) % PAGE_MIN);
		if (!trap_copy(t, address + got, &text[got], step))
			return errno == EFAULT ? EFAULT : EACCES;
		if (memchr(&text[got], '\0', step) != NULL)
			return 0;
	}
	text[size - 1] = '\0';
	return ENAMETOOLONG;
}

int
trap_descriptor(const struct trap *t, int fd, char real[PATH_MAX])
{
	char link[64];
	ssize_t len;

	if (fd == AT_FDCWD)
		snprintf(link, sizeof(link), "/proc/%u/cwd", t->notif.pid);
	else
		snprintf(link, sizeof(link), "/proc/%u/fd/%d", t->notif.pid,
		    fd);
	if ((len = readlink(link, real, PATH_MAX)) == -1)
		return errno == ENOENT ? EBADF : errno;
	if (len == PATH_MAX)
		return ENAMETOOLONG;
	real[len] = '\0';
	return 0;
}

/* We could open what belongs to ourselves, and the command cannot. */
static bool
is_ours(const char *real)
{
	char own[32];

	if (!real_within(real, "/proc"))
		return false;
	snprintf(own, sizeof(own), "/proc/%d", getpid());
	return real_within(real, own);
}

int
trap_absolute(const struct trap *t, int folder, const char *path,
    char whole[PATH_MAX])
{
	size_t len, used = 0;
	int error;

	if (path[0] != '/') {
		if ((error = trap_descriptor(t, folder, whole)) != 0)
			return error;
		if (whole[0] != '/')
			return ENOTDIR;
		/* Even a folder that has been deleted leads to its parent. */
		for (;
		     strncmp(path, "../", 3) == 0 && strcspn(&path[3], "/") > 0;
		     path += 3)
			folder_up(whole);
		used = strlen(whole);
		if (path[0] != '\0')
			whole[used++] = '/';
	}
	len = strlen(path);
	if (used + len >= PATH_MAX)
		return ENAMETOOLONG;
	memcpy(&whole[used], path, len + 1);
	return 0;
}

bool
trap_waits(const struct trap *t)
{
	return TEMP_FAILURE_RETRY(ioctl(supervisor.listener,
		   SECCOMP_IOCTL_NOTIF_ID_VALID, &t->notif.id)) == 0;
}

int
trap_pin(const struct trap *t, const char *whole, enum last_link last,
    struct path_handle *o)
{
	int error;

	o->walk = (struct walk){ .last = last, .self = t->notif.pid };
	if ((error = path_handle_acquire(o, whole)) != 0)
		return error;
	if (!is_ours(o->real) && trap_waits(t))
		return 0;
	path_handle_release(o);
	return EACCES;
}

int
trap_object(const struct trap *t, unsigned which, enum last_link last,
    struct path_handle *o)
{
	char path[PATH_MAX] __attribute__((uninitialized));
	char whole[PATH_MAX] __attribute__((uninitialized));
	int error = trap_string(t, trap_arg(t, t->call->at[which].path), path,
	    sizeof(path));

	if (error != 0)
		return error;
	if (path[0] == '\0' && (which != 0 || !(trap_flags(t) & AT_EMPTY_PATH)))
		return ENOENT;
	if ((error = trap_absolute(t, trap_folder(t, which), path, whole)) != 0)
		return error;
	return trap_pin(t, whole, last, o);
}

/*
 * The kernel can say it better. But what was missing may have been made by the
 * time it looks, and Landlock would then refuse what the policy allows.
 */
int
trap_unreached(int error)
{
	return error == ENOENT ? ENOENT : TRAP_GO_ON;
}

void
trap_take_umask(const struct trap *t)
{
	char path[64], text[256] = "";
	const char *line = NULL;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/status", t->notif.pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (read(fd, text, sizeof(text) - 1) > 0)
		line = strstr(text, "\nUmask:");
	close_quietly(fd);
	umask(line == NULL ? 077 : strtoul(strchr(line, ':') + 1, NULL, 8));
}

/* This fails only if the caller has been killed. */
static void
send_answer(struct seccomp_notif_resp *answer)
{
	TEMP_FAILURE_RETRY(
	    ioctl(supervisor.listener, SECCOMP_IOCTL_NOTIF_SEND, answer));
}

void
trap_answer(const struct trap *t, int result)
{
	struct seccomp_notif_resp answer = { .id = t->notif.id };

	if (result == TRAP_ANSWERED)
		return;
	if (result == TRAP_GO_ON)
		answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else
		answer.error = -result;
	send_answer(&answer);
}

/*
 * In one step, a signal or the freezer could end this between the answer and
 * the descriptor, and the call would return 0.
 */
int
trap_give(const struct trap *t, int fd, int flags)
{
	struct seccomp_notif_addfd add = { .id = t->notif.id,
		.srcfd = fd,
		.newfd_flags = flags & O_CLOEXEC };
	int theirs;

	if (fd == -1)
		return errno;
	theirs = TEMP_FAILURE_RETRY(
	    ioctl(supervisor.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &add));
	close_quietly(fd);
	if (theirs == -1)
		return errno;
	send_answer(
	    &(struct seccomp_notif_resp){ .id = t->notif.id, .val = theirs });
	return TRAP_ANSWERED;
}
