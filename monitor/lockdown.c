/* Driving picket-lockdown, which does all that the lockdown takes. */
#include <sys/socket.h>
#include <sys/wait.h>

#include "monitor/monitor.h"
#include "proto/lockdown.h"
#include "common/spawn.h"

static const char *name = "lockdown";
static struct chan *host;
static void (*failed)(void);
static pid_t pid;
static int host_socket, baseline = -1;
static bool over; /* committed, or being undone */

void
lockdown_equip_probe(void)
{
	if (baseline != -1)
		chan_send_copy(role_chan(ROLE_PROBE), MSG_BASELINE, NULL, 0,
		    baseline);
}

static bool
on_checked(const struct message *m)
{
	chan_set_phase(host, PHASE_RUN);
	if (!over)
		roles_start(-1);
	return true;
}

/* auditd checks the fields of this message and the next. */
static bool
on_fact(const struct message *m)
{
	chan_send(role_chan(ROLE_AUDITD), MSG_INVENTORY, m->body,
	    sizeof(struct msg_inventory));
	return true;
}

static bool
on_locked(const struct message *m)
{
	baseline = m->fd;
	if (!over) {
		lockdown_equip_probe();
		roles_announce(m->body);
	}
	return true;
}

static const struct chan_row from_host[] = {
	{ MSG_LOG, sizeof(struct msg_log), PHASE_ANY, 0, child_on_log },
	{ MSG_LOCKDOWN_CHECKED, 0, PHASE_SETUP, CHAN_ONCE, on_checked },
	{ MSG_INVENTORY, sizeof(struct msg_inventory), PHASE_RUN, 0, on_fact },
	{ MSG_LOCKDOWN_APPLIED, sizeof(struct msg_controls), PHASE_RUN,
	    CHAN_FD | CHAN_ONCE, on_locked },
	{ 0 },
};

static void
on_down(void *arg, const char *fault)
{
	int status;

	chan_close(host);
	host = NULL;
	if (fault != NULL)
		log_warnx("%s %s", name, fault);
	if (waitpid(pid, &status, 0) == pid)
		guard->reaped(pid, status);
	if (!over)
		failed();
}

void
lockdown_check(void (*on_failure)(void))
{
	struct spawn s = { .name = name,
		.plan = FD_PLAN,
		.jail = -1,
		.state = -1,
		.cgroup = -1 };

	failed = on_failure;
	host_socket = spawn_paired(s, &pid);
	host = chan_open(self.base, host_socket, from_host, on_down, &name);
	chan_send(host, MSG_LOCKDOWN_CHECK, NULL, 0);
}

void
lockdown_lock(void)
{
	chan_send(host, MSG_LOCKDOWN_APPLY, &firewall.stub,
	    sizeof(firewall.stub));
}

void
lockdown_commit(void)
{
	over = true;
	chan_send(host, MSG_LOCKDOWN_COMMIT, NULL, 0);
}

void
lockdown_undo(void)
{
	over = true;
	if (host != NULL)
		shutdown(host_socket, SHUT_WR);
	while (chan_wait(host))
		continue;
}
