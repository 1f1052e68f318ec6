/* Leaving picket-sandboxd behind, for as long as the monitor lives. */
#include <sys/socket.h>
#include <sys/pidfd.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <stdlib.h>
#include <unistd.h>

#include "lockdown/lockdown.h"
#include "proto/sandbox.h"
#include "common/spawn.h"

static pid_t server;

static int
listen_for_job(void)
{
	struct sockaddr_un name = { AF_UNIX, SANDBOX_SOCKET };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC,
	    0);

	if (fchmod(fd, 0600) == -1 ||
	    bind(fd, (struct sockaddr *)&name, sizeof(name)) == -1 ||
	    lchown(SANDBOX_SOCKET, job.account.uid, job.account.gid) == -1 ||
	    listen(fd, SOMAXCONN) == -1)
		fatal("cannot listen on %s", SANDBOX_SOCKET);
	return fd;
}

/* A sandbox's resolver asks our dnsd, which holds it to the job's policy. */
static int
seal_job_plan(void)
{
	struct plan *plan = memcpy(xcalloc(1, sizeof(*plan)), self.plan,
	    sizeof(*plan));
	int fd;

	plan->dns.nupstreams = 1;
	plan->dns.upstreams[0] = dns_front;
	fd = plan_seal(plan);
	free(plan);
	return fd;
}

static void
apply(void)
{
	struct spawn s = { .name = "sandboxd", .state = -1, .cgroup = -1 };

	if (!self.plan->lockdown.serves_sandboxes)
		return;
	if ((s.jail = pidfd_open(getppid(), 0)) == -1)
		fatal("pidfd_open");
	s.plan = seal_job_plan();
	s.parent = listen_for_job();
	server = spawn(&s);
	close(s.parent);
	close(s.plan);
	close(s.jail);
}

static bool
undo(void)
{
	return server == 0 ||
	    (kill(server, SIGKILL) == 0 && waitpid(server, NULL, 0) == server &&
		unlink(SANDBOX_SOCKET) == 0);
}

const struct step step_sandbox = {
	.name = "the sandbox's server",
	.apply = apply,
	.undo = undo,
};
