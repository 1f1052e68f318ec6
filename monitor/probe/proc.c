#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "monitor/probe/proc.h"

#define PROC_PATH_MAX 64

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
proc_list_cgroup(struct pids *pids, int cgroups, const char *name)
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
static const char *
read_start(pid_t pid, const char *name, char *text, size_t size)
{
	FILE *file = proc_open(pid, name);

	text[0] = '\0';
	if (file != NULL) {
		text[fread(text, 1, size - 1, file)] = '\0';
		fclose(file);
	}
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
	char text[1024], *rest, *field;

	/* The process chooses its name, brackets and all. */
	rest = strrchr(read_start(pid, "stat", text, sizeof(text)), ')');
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
	char text[1024], *rest;
	uid_t uids[3];

	/* Here the kernel escapes a newline in the name. */
	rest = strstr(read_start(pid, "status", text, sizeof(text)), "\nUid:");
	if (rest == NULL)
		return -1;
	rest += strlen("\nUid:");
	for (size_t i = 0; i < nitems(uids); i++)
		uids[i] = strtoul(rest, &rest, 10);
	return uids[0] == uids[1] && uids[1] == uids[2] ? uids[0] : (uid_t)-1;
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

/* This reads the links. Following them could hang on a job's file system. */
bool
proc_holds(pid_t pid, uint32_t inode, uint64_t deadline)
{
	char path[PROC_PATH_MAX], wanted[32], link[sizeof(wanted)];
	int len = snprintf(wanted, sizeof(wanted), "socket:[%" PRIu32 "]",
	    inode);
	DIR *dir = opendir(proc_path(path, pid, "fd"));
	const struct dirent *e;
	bool found = false;

	if (dir == NULL)
		return false;
	while (!found && now_ms() < deadline && (e = readdir(dir)) != NULL)
		found = e->d_name[0] != '.' &&
		    readlinkat(dirfd(dir), e->d_name, link, sizeof(link)) ==
			len &&
		    memcmp(link, wanted, len) == 0;
	closedir(dir);
	return found;
}
