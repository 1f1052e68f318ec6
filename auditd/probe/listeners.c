#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "auditd/probe/listeners.h"
#include "auditd/probe/sockets.h"
#include "common/path.h"
#include "common/role.h"

#define SOCKETS_MAX 4096
/* The flags of a listening socket in /proc/net/unix. */
#define FLAGS_LISTENING "00010000"

/* The inodes of the sockets that the processes have open. */
static uint32_t inodes[SOCKETS_MAX];
static size_t ninodes;

static void
collect_sockets(pid_t pid)
{
	char path[PROC_PATH_MAX];
	DIR *dir = opendir(proc_path(path, pid, "fd"));
	const struct dirent *e;

	if (dir == NULL)
		return;
	while (ninodes < SOCKETS_MAX && (e = dir_next(dir)) != NULL) {
		char link[32] = "";

		if (readlinkat(dirfd(dir), e->d_name, link, sizeof(link) - 1) >
			0 &&
		    strncmp(link, "socket:[", 8) == 0)
			inodes[ninodes++] = strtoul(&link[8], NULL, 10);
	}
	closedir(dir);
}

static bool
is_collected(uint32_t inode)
{
	for (size_t i = 0; i < ninodes; i++) {
		if (inodes[i] == inode)
			return true;
	}
	return false;
}

static void
on_tcp_listener(const struct sockdiag_socket *s, void *found)
{
	*(bool *)found |= is_collected(s->inode);
}

/* True if only its owner, who is not the job, may connect to the socket. */
static bool
is_private(const char *path)
{
	struct stat st;

	return path[0] == '/' && stat(path, &st) == 0 &&
	    st.st_uid != self.plan->uid &&
	    (st.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

static bool
has_unix_listener(bool job_is_root)
{
	FILE *table = proc_open(getpid(), "net/unix");
	char line[256], flags[16], inode[16];
	bool found = false;

	if (table == NULL)
		return true;
	while (!found && fgets(line, sizeof(line), table) != NULL) {
		char path[128] = "";

		found = sscanf(line, "%*s %*s %*s %15s %*s %*s %15s %127[^\n]",
			    flags, inode, path) >= 2 &&
		    strcmp(flags, FLAGS_LISTENING) == 0 &&
		    is_collected(strtoul(inode, NULL, 10)) &&
		    (job_is_root || !is_private(path));
	}
	fclose(table);
	return found;
}

bool
listeners_include(const struct pids *pids, bool job_is_root)
{
	bool found = false;

	ninodes = 0;
	for (size_t i = 0; i < pids->count; i++)
		collect_sockets(pids->list[i]);
	if (ninodes == 0)
		return false;
	return ninodes == SOCKETS_MAX ||
	    !sockets_for_each_listener(on_tcp_listener, &found) || found ||
	    has_unix_listener(job_is_root);
}
