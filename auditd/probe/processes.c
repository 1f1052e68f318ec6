#include <sys/socket.h>

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditd/probe/processes.h"
#include "common/cgroup.h"
#include "common/log.h"
#include "proto/probe.h"

/* Only this much of an environment is searched. */
#define ENVIRONMENT_MAX (256 << 10)

int cgroup_root;
static uint64_t sockfs_mount_id; /* every socket's inode is on this mount */

void
processes_init(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct statx stx;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &stx) == -1)
		fatal("cannot look at a socket");
	close(fd);
	sockfs_mount_id = stx.stx_mnt_id;
	cgroup_root = cgroup_root_open();
}

/* cgroup.procs shows a process of another pid namespace as 0. */
static bool
add_pid(pid_t pid, void *arg)
{
	struct pids *pids = arg;

	if (pids->count == PIDS_MAX)
		return false;
	if (pid > 0)
		pids->list[pids->count++] = pid;
	return true;
}

bool
pids_list_all(struct pids *pids)
{
	pids->count = 0;
	return proc_for_each(add_pid, pids);
}

bool
pids_list_cgroup(struct pids *pids, const char *name)
{
	char path[PATH_MAX], line[32];
	FILE *file;

	pids->count = 0;
	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s/cgroup.procs",
	    cgroup_root, name);
	if ((file = fopen(path, "re")) == NULL)
		return false;
	while (fgets(line, sizeof(line), file) != NULL &&
	    add_pid(strtol(line, NULL, 10), pids))
		continue;
	fclose(file);
	return pids->count < PIDS_MAX;
}

uid_t
process_uid(pid_t pid)
{
	struct proc_status s;

	if (!proc_read_status(pid, &s) || s.uids[0] != s.uids[1] ||
	    s.uids[1] != s.uids[2])
		return -1;
	return s.uids[0];
}

bool
process_getenv(pid_t pid, const char *name, char *value, size_t size)
{
	static char text[ENVIRONMENT_MAX + 1];
	FILE *file = proc_open(pid, "environ");
	char key[64] = "";
	size_t used, len = 1 + snprintf(&key[1], sizeof(key) - 1, "%s=", name);
	const char *found;
	bool fits = false;

	if (file == NULL)
		return false;
	/* text[0] stays NUL, so that the first variable follows a NUL too. */
	used = 1 + fread(&text[1], 1, sizeof(text) - 2, file);
	text[used] = '\0';
	fclose(file);
	if ((found = memmem(text, used, key, len)) != NULL) {
		found += len;
		len = strspn(found, ACTOR_LETTERS);
		if ((fits = found[len] == '\0' && len < size))
			memcpy(value, found, len + 1);
	}
	explicit_bzero(text, used);
	return fits;
}

/*
 * Reads a link in /proc/PID/fd. stat(2) would follow it, and could hang on a
 * file system that the job serves.
 */
static bool
fd_link_is_socket(int dir, const char *name, uint32_t inode)
{
	char wanted[32], link[sizeof(wanted)] = "";

	snprintf(wanted, sizeof(wanted), "socket:[%" PRIu32 "]", inode);
	return readlinkat(dir, name, link, sizeof(link) - 1) > 0 &&
	    strcmp(link, wanted) == 0;
}

static bool
fdinfo_is_socket(int dir, const char *name, uint32_t inode)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	char wanted[64], text[128] = "";
	bool is_read = read(fd, text, sizeof(text) - 1) > 0;

	close(fd);
	snprintf(wanted, sizeof(wanted),
	    "\nmnt_id:\t%" PRIu64 "\nino:\t%" PRIu32 "\n", sockfs_mount_id,
	    inode);
	return is_read && strstr(text, wanted) != NULL;
}

/*
 * /proc/PID/fd is quicker to search than /proc/PID/fdinfo, but only root may
 * open it if the process is not dumpable.
 */
bool
process_has_socket(pid_t pid, uint32_t inode, uint64_t deadline)
{
	bool (*is_socket)(int, const char *, uint32_t) = fd_link_is_socket;
	char path[PROC_PATH_MAX];
	DIR *dir = opendir(proc_path(path, pid, "fd"));
	const struct dirent *e;
	bool found = false;

	if (dir == NULL) {
		is_socket = fdinfo_is_socket;
		if ((dir = opendir(proc_path(path, pid, "fdinfo"))) == NULL)
			return false;
	}
	while (!found && now_ms() < deadline && (e = readdir(dir)) != NULL)
		found = e->d_name[0] != '.' &&
		    is_socket(dirfd(dir), e->d_name, inode);
	closedir(dir);
	return found;
}
