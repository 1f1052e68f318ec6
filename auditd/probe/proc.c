#include <sys/socket.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cgroup.h"
#include "common/log.h"
#include "common/proc.h"
#include "auditd/probe/proc.h"

#define PROC_PATH_MAX 64

int cgroups;
static uint64_t sockets_mount; /* the one that every socket is on */

void
proc_init(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct statx stx;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &stx) == -1)
		fatal("cannot look at a socket");
	close(fd);
	sockets_mount = stx.stx_mnt_id;
	cgroups = cgroup_root_open();
}

DIR *
open_folder(int parent, const char *name)
{
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd == -1 ? NULL : fdopendir(fd);
}

static const char *
proc_path(char path[PROC_PATH_MAX], pid_t pid, const char *name)
{
	snprintf(path, PROC_PATH_MAX, "/proc/%d/%s", pid, name);
	return path;
}

FILE *
proc_open(pid_t pid, const char *name)
{
	char path[PROC_PATH_MAX];

	return fopen(proc_path(path, pid, name), "re");
}

bool
proc_stat(pid_t pid, const char *name, struct stat *st)
{
	char path[PROC_PATH_MAX];

	return stat(proc_path(path, pid, name), st) == 0;
}

ino_t
proc_namespace(pid_t pid, const char *name)
{
	struct stat st;

	return proc_stat(pid, name, &st) ? st.st_ino : 0;
}

static bool
add_pid(struct pids *pids, const char *text)
{
	pid_t pid = strtol(text, NULL, 10);

	if (pids->count == PIDS_MAX)
		return false;
	if (pid > 0)
		pids->list[pids->count++] = pid;
	return true;
}

bool
proc_list(struct pids *pids)
{
	DIR *dir = opendir("/proc");
	const struct dirent *e;

	pids->count = 0;
	if (dir == NULL)
		return false;
	while ((e = readdir(dir)) != NULL && add_pid(pids, e->d_name))
		continue;
	closedir(dir);
	return e == NULL;
}

bool
proc_list_cgroup(struct pids *pids, const char *name)
{
	char path[PATH_MAX], line[32];
	FILE *file;

	pids->count = 0;
	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s/cgroup.procs",
	    cgroups, name);
	if ((file = fopen(path, "re")) == NULL)
		return false;
	while (fgets(line, sizeof(line), file) != NULL && add_pid(pids, line))
		continue;
	fclose(file);
	return pids->count < PIDS_MAX;
}

/* The start of a file, as a string; empty if the process has gone. */
static char *
read_start(int folder, const char *name, char *text, size_t size)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	ssize_t len = read(fd, text, size - 1);

	text[MAX(len, 0)] = '\0';
	close(fd);
	return text;
}

bool
proc_read(pid_t pid, struct process *p)
{
	/* proc_pid_stat(5) numbers the fields; the name is the second. */
	enum {
		NAME = 2,
		PPID = 4,
		STARTTIME = 22
	};
	char path[PROC_PATH_MAX], text[1024], *rest, *field;

	read_start(AT_FDCWD, proc_path(path, pid, "stat"), text, sizeof(text));
	/* The process chooses its name, brackets and all. */
	rest = strrchr(text, ')');
	p->pid = pid;
	for (int i = NAME; (field = strsep(&rest, " ")) != NULL; i++) {
		if (i == PPID)
			p->parent = strtol(field, NULL, 10);
		if (i == STARTTIME) {
			p->born = strtoull(field, NULL, 10);
			return true;
		}
	}
	return false;
}

bool
proc_parent(const struct process *child, struct process *parent)
{
	uint64_t born = child->born;

	return proc_read(child->parent, parent) && parent->born <= born;
}

uid_t
proc_uid(pid_t pid)
{
	struct status s;

	if (!status_read(pid, &s) || s.uids[0] != s.uids[1] ||
	    s.uids[1] != s.uids[2])
		return -1;
	return s.uids[0];
}

const char *
proc_exe(pid_t pid, char path[PATH_MAX])
{
	char link[PROC_PATH_MAX];
	ssize_t len = readlinkat(AT_FDCWD, proc_path(link, pid, "exe"), path,
	    PATH_MAX);

	if (len <= 0 || len == PATH_MAX)
		return NULL;
	path[len] = '\0';
	return basename(path);
}

/* This reads the link. Following it could hang on a job's file system. */
static bool
link_is(int folder, const char *name, uint32_t inode)
{
	char wanted[32], link[sizeof(wanted)] = "";

	snprintf(wanted, sizeof(wanted), "socket:[%" PRIu32 "]", inode);
	return readlinkat(folder, name, link, sizeof(link) - 1) > 0 &&
	    strcmp(link, wanted) == 0;
}

static bool
info_is(int folder, const char *name, uint32_t inode)
{
	char wanted[64], text[128];

	snprintf(wanted, sizeof(wanted),
	    "\nmnt_id:\t%" PRIu64 "\nino:\t%" PRIu32 "\n", sockets_mount,
	    inode);
	return strstr(read_start(folder, name, text, sizeof(text)), wanted) !=
	    NULL;
}

/* "fd" is quicker, but root's alone where the process is not dumpable. */
bool
proc_holds(pid_t pid, uint32_t inode, uint64_t deadline)
{
	char path[PROC_PATH_MAX];
	DIR *links = opendir(proc_path(path, pid, "fd"));
	DIR *dir = links != NULL ? links :
				   opendir(proc_path(path, pid, "fdinfo"));
	const struct dirent *e;
	bool found = false;

	if (dir == NULL)
		return false;
	while (!found && now_ms() < deadline && (e = readdir(dir)) != NULL)
		found = e->d_name[0] != '.' &&
		    (dir == links ? link_is : info_is)(dirfd(dir), e->d_name,
			inode);
	closedir(dir);
	return found;
}
