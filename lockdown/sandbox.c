/* Starts picket-sandboxd, which outlives us and exits with the monitor. */
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <stdlib.h>
#include <unistd.h>

#include "common/role.h"
#include "common/spawn.h"
#include "lockdown/dns.h"
#include "lockdown/job.h"
#include "lockdown/stage.h"
#include "proto/sandbox.h"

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

/*
 * Returns the job's plan with the machine's dnsd as its upstream, so that the
 * job's policy also applies to what a sandbox's resolver asks.
 */
static int
seal_job_plan(void)
{
	struct plan *plan = memcpy(xcalloc(1, sizeof(*plan)), self.plan,
	    sizeof(*plan));
	int fd;

	plan->dns.nupstreams = 1;
	plan->dns.upstreams[0] = stub_address;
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
	if ((s.monitor_pidfd = pidfd_open(getppid(), 0)) == -1)
		fatal("pidfd_open");
	s.plan = seal_job_plan();
	s.listener = listen_for_job();
	server = spawn(&s);
	close(s.listener);
	close(s.plan);
	close(s.monitor_pidfd);
}

static bool
undo(void)
{
	return server == 0 ||
	    (kill(server, SIGKILL) == 0 && waitpid(server, NULL, 0) == server &&
		unlink(SANDBOX_SOCKET) == 0);
}

const struct stage stage_sandbox = {
	.name = "the sandbox's server",
	.apply = apply,
	.undo = undo,
};
