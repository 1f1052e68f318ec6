/*
 * Recognising Runner.Worker, the process of GitHub's runner that runs a job's
 * steps, and finding the .NET endpoints through which its memory can be read.
 *
 * The test is by process name, which can be read even where /proc/PID/exe
 * cannot. Any process can take that name, so the test alone may only be a
 * reason to refuse or close something. The probe, which gives the Worker a
 * right, also verifies its executable, its parent and its uid.
 */
#ifndef COMMON_RUNNER_H
#define COMMON_RUNNER_H

#include "common/proc.h"

#define RUNNER_WORKER	"Runner.Worker"
#define RUNNER_LISTENER "Runner.Listener" /* the Worker's parent */

bool runner_is_worker(const struct proc_status *);
/* True if a Worker is among the ancestors of that process. */
bool runner_worker_is_ancestor(pid_t);

/* The files that the .NET runtime makes for debuggers and diagnostic tools. */
enum endpoint {
	ENDPOINT_SOCKET,
	ENDPOINT_PIPE_IN,
	ENDPOINT_PIPE_OUT,
	ENDPOINTS,
};

/* A Listener or a Worker. */
struct runner {
	struct proc_id id;
	const char *name; /* RUNNER_LISTENER or RUNNER_WORKER */
	bool is_worker;
	char tmpdir[PATH_MAX]; /* its TMPDIR, reached through /proc/PID */
	char endpoints[ENDPOINTS][64]; /* their names in `tmpdir` */
};

/*
 * Calls the function for each Listener and Worker of that user. It leaves out
 * the job's own programs: those below a Worker, those in a container, and those
 * that started after the caller's parent and have a step's environment.
 */
void runner_for_each(uid_t, void (*)(const struct runner *));
/* False once the process has begun to exit, when /proc shows little of it. */
bool runner_is_alive(const struct runner *);
/* See PR_SET_DUMPABLE in prctl(2). */
bool runner_is_dumpable(const struct runner *);
/* Writes the path of an endpoint to `path`, and returns that. */
const char *runner_endpoint(const struct runner *, enum endpoint,
    char path[PATH_MAX]);
/* True if only root can open that endpoint. */
bool endpoint_is_closed(const struct stat *);
/*
 * Opens the directory of the process's executable with O_PATH. Returns -1 if
 * its path does not lead to that file in our mount namespace.
 */
int runner_open_directory(const struct runner *);

#define YAMA_SCOPE "/proc/sys/kernel/yama/ptrace_scope"

enum yama_scope {
	YAMA_ABSENT = -1,
	YAMA_OFF,
	YAMA_DESCENDANTS, /* a process may trace only its descendants */
	YAMA_ROOT_ONLY,
	YAMA_NOBODY,
};

enum yama_scope yama_scope(void);

#endif
