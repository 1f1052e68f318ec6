#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/apart.h"
#include "cli/problem.h"
#include "common/log.h"
#include "common/sealed.h"

static _Noreturn void
child(struct options *o, void (*compile)(struct options *), pid_t parent,
    int fd)
{
	struct plan *plan = mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE,
	    MAP_SHARED, fd, 0);

	if (plan == MAP_FAILED)
		fatal("cannot map the plan");
	o->plan = memcpy(plan, o->plan, offsetof(struct plan, rules));
	/* A machine's policy is root's, and may be closed to the job. */
	if (o->takes & GUARDS_MACHINE)
		account_become_reader(&o->account);
	else
		account_become(&o->account);
	/* It may wait for a pipe long after we are gone. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) == -1 || getppid() != parent)
		_exit(EXIT_FAILURE);
	compile(o);
	if (problems_found())
		problems_exit(NULL, EXIT_FAILURE);
	/* A reader of our /proc could keep it mapped, and so unsealable. */
	munmap(plan, sizeof(*plan));
	_exit(EXIT_SUCCESS);
}

/* The monitor checks the rest, which can ask for no more than options can. */
static void
check_rights(int sealed, const struct plan *asked)
{
	const struct plan *plan = sealed_map(sealed, sizeof(*plan));

	if (plan == NULL || plan->uid != asked->uid ||
	    plan->gid != asked->gid || plan->scope != asked->scope ||
	    plan->sandbox.network != NETWORK_NO_SANDBOX)
		fatalx("the plan is malformed");
}

int
compile_apart(struct options *o, void (*compile)(struct options *))
{
	int status, fd = sealed_begin(sizeof(struct plan));
	pid_t parent = getpid(), pid;

	signal(SIGCHLD, SIG_DFL);
	if ((pid = fork()) == -1)
		fatal("cannot start to read the policy");
	if (pid == 0)
		child(o, compile, parent, fd);
	if (waitpid(pid, &status, 0) == -1)
		fatal("waitpid");
	if (WIFSIGNALED(status))
		fatalx("cannot read the policy: %s",
		    strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) != EXIT_SUCCESS)
		log_exit();
	check_rights(sealed_finish(fd), o->plan);
	return fd;
}
