/* picket sandbox, ps, kill and logs. sandbox/client/ does the work. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/job_user.h"
#include "common/log.h"
#include "common/policy/problem.h"
#include "sandbox/client/session.h"
#include "sandbox/client/task_dir.h"
#include "sandbox/client/tasks.h"

int
sandbox_main(struct options *o)
{
	struct monitor_result result;
	int status;

	exec_begin();
	result = session_run(&o->sandbox, o->compiler.plan, o->words);
	status = exec_conclude(o, &result);
	session_set_status(status);
	return status;
}

static _Noreturn void
usage(const char *synopsis)
{
	problem(PROBLEM_USAGE, "write picket %s", synopsis);
	problems_exit(NULL, EXIT_USAGE);
}

/* Becomes the user whose tasks are meant. */
static void
become_owner(const char *user)
{
	struct account account;

	if (!job_user_find(&account, user))
		problems_exit(NULL, EXIT_FAILURE);
	if (account.uid == getuid())
		return;
	if (geteuid() != 0)
		fatalx("only root can name another user's tasks");
	account_become(&account);
}

int
ps_main(struct options *o)
{
	become_owner(o->user);
	tasks_list(o->all);
	return EXIT_SUCCESS;
}

int
kill_main(struct options *o)
{
	if (o->nwords != 1)
		usage("kill ID");
	become_owner(o->user);
	task_kill(o->words[0]);
	return EXIT_SUCCESS;
}

/* Returns the file in a task's directory that the word names, or NULL. */
static const char *
log_file(const char *word)
{
	if (word == NULL || strcmp(word, "output") == 0)
		return TASK_OUTPUT;
	if (strcmp(word, "flows") == 0)
		return TASK_FLOWS;
	return strcmp(word, "report") == 0 ? TASK_REPORT : NULL;
}

int
logs_main(struct options *o)
{
	const char *file;

	if (o->nwords < 1 || o->nwords > 2 ||
	    (file = log_file(o->words[1])) == NULL)
		usage("logs " LOGS_SYNOPSIS);
	become_owner(o->user);
	task_print_file(o->words[0], file);
	return EXIT_SUCCESS;
}
