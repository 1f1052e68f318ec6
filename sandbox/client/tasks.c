#include <sys/file.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "common/log.h"
#include "common/stream.h"
#include "sandbox/client/task_dir.h"
#include "sandbox/client/tasks.h"

#define ROW		  "%-24s %-10s %-20s %-16s %s\n"
#define KILL_WAIT_SECONDS 20

static const char *
state_text(const struct task_dir *task, const char *key)
{
	const char *value = json_string_value(
	    json_object_get(task->state, key));

	return value != NULL && value[0] != '\0' ? value : "-";
}

static void
print_row(const char *id, const struct task_dir *task)
{
	const json_t *status = json_object_get(task->state, "status");
	time_t started = task_dir_number(task, "started") / 1000;
	char state[32], when[32];

	if (json_is_integer(status))
		snprintf(state, sizeof(state), "exit %d",
		    (int)json_integer_value(status));
	else
		snprintf(state, sizeof(state),
		    task->is_running ? "running" : "crashed");
	strftime(when, sizeof(when), "%FT%TZ", gmtime(&started));
	printf(ROW, id, state, when, state_text(task, "tier"),
	    state_text(task, "command"));
}

static void
print_row_if_running(const char *id, const struct task_dir *task)
{
	if (task->is_running)
		print_row(id, task);
}

void
tasks_list(bool all)
{
	printf(ROW, "ID", "STATE", "STARTED", "TIER", "COMMAND");
	task_dirs_sweep(all ? print_row : print_row_if_running);
}

static struct task_dir
find(const char *id)
{
	struct task_dir task;

	task_dirs_sweep(NULL);
	if (!task_dir_open(&task, id))
		fatalx("you have no task \"%.80s\"; see picket ps --all", id);
	return task;
}

/* The signal only has to interrupt flock(2). */
static void
on_alarm(int signo)
{
}

void
task_kill(const char *id)
{
	struct task_dir task = find(id);
	int fd = openat(task.fd, TASK_KILL_FIFO, O_WRONLY | O_NONBLOCK);

	if (!task.is_running || write(fd, "", 1) != 1)
		fatalx("the task %s is not running", id);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	alarm(KILL_WAIT_SECONDS);
	if (flock(task.fd, LOCK_SH) == -1)
		fatalx("the task %s is told to end, but its picket still waits "
		       "for an image, or for its output to be read",
		    id);
}

void
task_print_file(const char *id, const char *name)
{
	int fd = openat(find(id).fd, name, O_RDONLY);

	if (fd == -1)
		fatalx("the task %s has left no such record", id);
	if (!stream_copy(fd, STDOUT_FILENO))
		fatal("cannot print the record");
}
