/*
 * inotify(7) reports the name of each new cgroup, however briefly it exists.
 * Its id is its inode number, which can be read only while it does.
 */
#include <sys/inotify.h>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "auditd/probe/cgroups.h"
#include "auditd/probe/processes.h"
#include "common/cgroup.h"
#include "common/path.h"
#include "common/role.h"

#define SLICES_MAX 64

/* The watched cgroups directly under the root. */
static struct slice {
	int watch; /* 0 in a free slot */
	char name[SERVICE_NAME_MAX];
} slices[SLICES_MAX];

static struct cgroup ring[CGROUPS_MAX];
static size_t count;
static cgroup_fn *on_new;
static int inotify_fd = -1, root_watch;
/* Ids only grow, so a cgroup that is made after our start has a higher one. */
static uint32_t last_id_at_start;
static bool has_unwatched;

struct cgroup *
cgroups_recent(size_t age)
{
	if (age >= MIN(count, CGROUPS_MAX))
		return NULL;
	return &ring[(count - 1 - age) % CGROUPS_MAX];
}

static struct cgroup *
lookup(uint32_t id)
{
	struct cgroup *c;

	for (size_t age = 0; id != 0 && (c = cgroups_recent(age)) != NULL;
	     age++) {
		if (c->id == id)
			return c;
	}
	return NULL;
}

const char *
cgroup_path(const struct cgroup *c, char path[CGROUP_PATH_MAX])
{
	snprintf(path, CGROUP_PATH_MAX, "%s/%s", c->slice, c->unit);
	return path;
}

static void
add(uint32_t id, const char *slice, const char *unit)
{
	struct cgroup *c = &ring[count++ % CGROUPS_MAX];

	*c = (struct cgroup){ .id = id, .noticed = now_ms() };
	snprintf(c->slice, sizeof(c->slice), "%s", slice);
	if (strlen(unit) < sizeof(c->unit))
		snprintf(c->unit, sizeof(c->unit), "%s", unit);
	on_new(c);
}

/* Calls `fn` for each cgroup directly under that one. */
static void
for_each_child(const char *parent,
    void (*fn)(const char *parent, const struct dirent *))
{
	DIR *dir = dir_open(cgroup_root, parent);
	const struct dirent *e;

	if (dir == NULL)
		return;
	while ((e = dir_next(dir)) != NULL) {
		if (e->d_type == DT_DIR)
			fn(parent, e);
	}
	closedir(dir);
}

static void
add_if_unknown(const char *slice, const struct dirent *e)
{
	if (lookup(e->d_ino) == NULL)
		add(e->d_ino, slice, e->d_name);
}

static int
watch(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", cgroup_root, name);
	return inotify_add_watch(inotify_fd, path, IN_CREATE);
}

static struct slice *
find_slice(int descriptor)
{
	for (struct slice *s = slices; s < &slices[SLICES_MAX]; s++) {
		if (s->watch == descriptor)
			return s;
	}
	return NULL;
}

/* A guarded command's cgroup has only sockets of the job's user. */
static void
watch_slice(const char *root, const struct dirent *e)
{
	struct slice *s;
	int descriptor;

	if (cgroup_is_pickets(e->d_name))
		return;
	if ((descriptor = watch(e->d_name)) == -1 ||
	    strlen(e->d_name) >= sizeof(s->name) ||
	    ((s = find_slice(descriptor)) == NULL &&
		(s = find_slice(0)) == NULL)) {
		has_unwatched = true;
		return;
	}
	s->watch = descriptor;
	memcpy(s->name, e->d_name, strlen(e->d_name) + 1);
	for_each_child(s->name, add_if_unknown);
}

static void
scan(void)
{
	for_each_child(".", watch_slice);
}

static void
on_created(const char *slice, const char *unit)
{
	char path[PATH_MAX];
	struct stat st;
	bool exists;

	snprintf(path, sizeof(path), "%s/%s", slice, unit);
	exists = fstatat(cgroup_root, path, &st, 0) == 0;
	/* If the id is known, the event may be that of a former namesake. */
	add(exists && lookup(st.st_ino) == NULL ? st.st_ino : 0, slice, unit);
}

static void
on_event(const struct inotify_event *e)
{
	struct slice *s = find_slice(e->wd);

	if (s != NULL && (e->mask & IN_IGNORED)) {
		s->watch = 0;
	} else if (s != NULL && (e->mask & IN_CREATE)) {
		on_created(s->name, e->name);
	} else if ((e->mask & IN_Q_OVERFLOW) ||
	    (e->wd == root_watch && e->len > 0 &&
		!cgroup_is_pickets(e->name))) {
		/* Cgroups may have come and gone without an event. */
		add(0, "", "");
		scan();
	}
}

static void
read_events(int fd, short what, void *arg)
{
	static _Alignas(struct inotify_event) char buffer[4096];
	const struct inotify_event *e;
	ssize_t size;

	while ((size = read(fd, buffer, sizeof(buffer))) > 0) {
		for (ssize_t at = 0; at < size; at += sizeof(*e) + e->len)
			on_event(e = (const void *)&buffer[at]);
	}
}

struct cgroup *
cgroups_find(uint32_t id)
{
	if (inotify_fd == -1)
		return NULL;
	read_events(inotify_fd, 0, NULL);
	/* A long-lived cgroup may have left the ring. */
	if (lookup(id) == NULL)
		scan();
	return lookup(id);
}

bool
cgroups_was_missed(uint32_t id)
{
	return !has_unwatched && id > last_id_at_start;
}

void
cgroups_init(void)
{
	if (self.plan->scope == SCOPE_MACHINE && cgroup_root != -1 &&
	    (inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) == -1)
		log_warn("cannot watch cgroups, so the traffic of system "
			 "services counts as the job's");
}

void
cgroups_start(cgroup_fn *fn)
{
	const struct cgroup *c;

	on_new = fn;
	if (inotify_fd == -1)
		return;
	has_unwatched = (root_watch = watch(".")) == -1;
	scan();
	for (size_t age = 0; (c = cgroups_recent(age)) != NULL; age++)
		last_id_at_start = MAX(last_id_at_start, c->id);
	role_watch(inotify_fd, read_events, NULL);
}
