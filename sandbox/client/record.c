#include <sys/file.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "sandbox/client/record.h"
#include "sandbox/client/tree.h"
#include "common/policy/plan.h"
#include "proto/sandbox.h"

#define STATE	   "task.json"
#define NEXT_STATE ".task.json"

static uint64_t
number(const struct record *r, const char *key)
{
	return json_integer_value(json_object_get(r->state, key));
}

/* A running task holds the exclusive lock. Ours goes with the descriptor. */
bool
record_open(struct record *r, const char *id)
{
	int fd;

	if (id[0] == '.' || id[0] == '\0' || strchr(id, '/') != NULL ||
	    snprintf(r->path, sizeof(r->path), TASKS_DIR "/%u/%s", getuid(),
		id) >= (int)sizeof(r->path) ||
	    (r->folder = open(r->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) ==
		-1)
		return false;
	r->is_running = flock(r->folder, LOCK_SH | LOCK_NB) == -1;
	fd = openat(r->folder, STATE, O_RDONLY | O_CLOEXEC);
	r->state = json_loadfd(fd, 0, NULL);
	close(fd);
	return true;
}

int
record_create(const struct record *r, const char *name)
{
	int fd = openat(r->folder, name,
	    O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);

	if (fd == -1)
		fatal("cannot write %s/%s", r->path, name);
	return fd;
}

static void
save_state(const struct record *r)
{
	int fd = record_create(r, NEXT_STATE);

	if (json_dumpfd(r->state, fd, 0) == -1 ||
	    renameat(r->folder, NEXT_STATE, r->folder, STATE) == -1)
		log_warn("cannot write %s/" STATE, r->path);
	close(fd);
}

void
record_end(struct record *r, int status)
{
	tree_remove(r->folder, RECORD_IMAGE);
	tree_remove(r->folder, RECORD_SWITCH);
	json_object_set_new(r->state, "ended", json_integer(wall_ms()));
	json_object_set_new(r->state, "status",
	    status == -1 ? json_null() : json_integer(status));
	save_state(r);
}

/* With this lock, nobody finds a record that is only half made. */
static DIR *
lock_records(void)
{
	char path[sizeof(TASKS_DIR) + 16];
	DIR *dir;

	snprintf(path, sizeof(path), TASKS_DIR "/%u", getuid());
	if ((dir = opendir(path)) == NULL ? errno != ENOENT :
					    flock(dirfd(dir), LOCK_EX) == -1)
		fatal("%s", path);
	return dir;
}

void
records_sweep(void (*each)(const char *id, const struct record *))
{
	DIR *dir = lock_records();
	struct record r;

	if (dir == NULL)
		return;
	for (const char *id; (id = tree_next(dir)) != NULL;) {
		if (!record_open(&r, id))
			continue;
		if (!r.is_running && r.state != NULL &&
		    number(&r, "ended") == 0)
			record_end(&r, -1);
		if (!r.is_running &&
		    wall_ms() >=
			number(&r, "ended") + 1000 * number(&r, "keep"))
			tree_remove(dirfd(dir), id);
		else if (each != NULL)
			each(id, &r);
		json_decref(r.state);
		close(r.folder);
	}
	closedir(dir);
}

/* An earlier task of that name keeps its record, under its starting time. */
static void
make_way(const char *id)
{
	char aside[PATH_MAX];
	struct record old;

	if (!record_open(&old, id))
		return;
	if (old.is_running)
		fatalx("the task %s is still running; choose another --id", id);
	snprintf(aside, sizeof(aside), "%s.%" PRIu64, old.path,
	    number(&old, "started"));
	if (rename(old.path, aside) == -1)
		fatal("cannot move %s", old.path);
	json_decref(old.state);
	close(old.folder);
}

static json_t *
plain_text(const char *text)
{
	char escaped[256];

	log_escape(escaped, sizeof(escaped), text);
	return json_string(escaped);
}

void
record_begin(struct record *r, const char *id, uint32_t keep_seconds,
    const char *tier, const char *command, uint32_t timeout_seconds)
{
	DIR *dir = lock_records();

	if (dir == NULL)
		fatal("%s", TASKS_DIR);
	make_way(id);
	if (mkdirat(dirfd(dir), id, 0700) == -1 || !record_open(r, id) ||
	    flock(r->folder, LOCK_EX) == -1 ||
	    mkfifoat(r->folder, RECORD_SWITCH, 0600) == -1)
		fatal("cannot make a record for %s in " TASKS_DIR, id);
	r->state = json_pack("{si,sI,sI,sI,so,so}", "pid", getpid(), "timeout",
	    (json_int_t)timeout_seconds, "started", (json_int_t)wall_ms(),
	    "keep", (json_int_t)keep_seconds, "tier", plain_text(tier),
	    "command", plain_text(command));
	save_state(r);
	closedir(dir);
}
