#include <dirent.h>
#include <stdlib.h>

#include "common/cgroup.h"
#include "auditd/probe/owner.h"
#include "auditd/probe/sockets.h"
#include "common/role.h"

#define STEP_VARIABLE "GITHUB_ACTION="
/* Of an environment, this much is searched. */
#define ENVIRONMENT_MAX (256 << 10)

/* Stops counting at two. */
static unsigned
count_holders(struct pids *pids, uint32_t inode, uint64_t deadline,
    struct proc_id *holder)
{
	unsigned count = 0;

	while (count < 2 && pids->count > 0 && now_ms() < deadline) {
		pid_t pid = pids->list[--pids->count];

		if (process_has_socket(pid, inode, deadline) &&
		    proc_read_id(pid, holder))
			count++;
	}
	/* One holder is not known to be alone until all have been seen. */
	return count == 1 && now_ms() >= deadline ? 0 : count;
}

/* The processes of a guarded command's cgroup, whose id is its inode. */
static bool
list_command(struct pids *pids, uint64_t id)
{
	DIR *dir = opendir_at(cgroup_root, ".");
	const struct dirent *e;
	bool listed = false;

	if (dir == NULL)
		return false;
	while (!listed && (e = readdir(dir)) != NULL)
		listed = e->d_ino == id && cgroup_is_pickets(e->d_name) &&
		    pids_list_cgroup(pids, e->d_name);
	closedir(dir);
	return listed;
}

static unsigned
find_holders(const struct sender *sender, uint64_t deadline,
    struct proc_id *holder)
{
	static struct pids pids;
	unsigned count = 0;

	if (sender->count != 1 || sender->inode == 0)
		return sender->count > 1 ? sender->count : 0;
	if (list_command(&pids, sender->cgroup))
		count = count_holders(&pids, sender->inode, deadline, holder);
	if (count == 0 && pids_list_all(&pids))
		count = count_holders(&pids, sender->inode, deadline, holder);
	return count;
}

bool
owner_find_certain(const struct msg_find_actor *who, struct proc_id *holder)
{
	struct sender sender = sockets_find(who);

	/* No short cut: another holder may be outside the socket's cgroup. */
	sender.cgroup = 0;
	return sender.connected && !sender.foreign &&
	    find_holders(&sender, who->deadline, holder) == 1;
}

static bool
take_name(pid_t pid, char name[ACTOR_NAME_MAX])
{
	char path[PATH_MAX];
	const char *base = proc_read_exe(pid, path), *deleted;
	size_t len;

	if (base == NULL)
		return false;
	deleted = strstr(base, " (deleted)");
	len = deleted != NULL && deleted != base ? (size_t)(deleted - base) :
						   strlen(base);
	for (size_t i = 0; i < MIN(len, ACTOR_NAME_MAX - 1); i++) {
		name[i] = base[i];
		if (strchr(ACTOR_LETTERS, name[i]) == NULL)
			name[i] = '?';
	}
	return true;
}

/* A value that is not of the form of a step's id is left out whole. */
static void
take_step(pid_t pid, struct actor *actor)
{
	static char text[ENVIRONMENT_MAX + 1];
	FILE *file = actor->step[0] == '\0' ? proc_open(pid, "environ") : NULL;
	const char *value;
	size_t size, len;

	if (file == NULL)
		return;
	/* Every variable then follows a NUL. */
	size = 1 + fread(&text[1], 1, sizeof(text) - 2, file);
	text[size] = '\0';
	fclose(file);
	value = memmem(text, size, "\0" STEP_VARIABLE, sizeof(STEP_VARIABLE));
	if (value != NULL) {
		value += sizeof(STEP_VARIABLE);
		len = strspn(value, ACTOR_LETTERS);
		if (value[len] == '\0' && len < sizeof(actor->step))
			memcpy(actor->step, value, len);
	}
	explicit_bzero(text, size);
}

static enum actor_kind
kind_of(pid_t pid, const struct sender *sender)
{
	uid_t uid = process_uid(pid);

	if (sender->foreign)
		return ACTOR_CONTAINER;
	if (uid == self.plan->uid)
		return ACTOR_RUNNER;
	return uid == 0 ? ACTOR_ROOT : ACTOR_OTHER;
}

static struct actor
describe(const struct proc_id *holder, const struct sender *sender)
{
	struct actor actor = { .pid = holder->pid,
		.kind = kind_of(holder->pid, sender) };
	struct proc_id p;

	/* The second look shows that the pid has not been reused. */
	if (!take_name(holder->pid, actor.name) ||
	    !proc_read_id(holder->pid, &p) ||
	    p.start_time != holder->start_time)
		return (struct actor){ .kind = ACTOR_UNKNOWN };
	take_step(p.pid, &actor);
	for (size_t i = 0; i < ACTOR_PARENTS_MAX && proc_read_parent(&p, &p) &&
	     take_name(p.pid, actor.parents[i]);
	     i++)
		take_step(p.pid, &actor);
	return actor;
}

bool
owner_on_who(const struct message *m)
{
	const struct msg_find_actor *who = m->body;
	struct msg_actor answer = { .id = who->id };
	struct proc_id holder;
	struct sender sender;
	unsigned count;

	if (!address_valid(&who->tuple.source))
		return false;
	sender = sockets_find(who);
	if ((count = find_holders(&sender, who->deadline, &holder)) == 1)
		answer.actor = describe(&holder, &sender);
	else if (count > 1)
		answer.actor.kind = ACTOR_AMBIGUOUS;
	chan_send(self.peers[ROLE_AUDITD].chan, MSG_ACTOR, &answer,
	    sizeof(answer));
	return true;
}
