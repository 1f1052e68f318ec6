/* picket ps, kill and logs. */
#include <sys/file.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/client/record.h"
#include "sandbox/client/sandbox.h"

#define ROW	   "%-24s %-10s %-20s %-16s %s\n"
#define PATIENCE_S 20

static bool shows_all;

static void
become_owner(struct options *o, size_t min_words, size_t max_words,
    const char *usage)
{
	if (o->nwords < min_words || o->nwords > max_words) {
		problem(PROBLEM_USAGE, "write picket %s", usage);
		problems_exit(NULL, EXIT_USAGE);
	}
	if (!account_find(&o->account, o->user))
		problems_exit(NULL, EXIT_FAILURE);
	if (o->account.uid == getuid())
		return;
	if (geteuid() != 0)
		fatalx("only root can name another user's tasks");
	account_become(&o->account);
}

static const char *
text(const struct record *r, const char *key)
{
	const char *value = json_string_value(json_object_get(r->state, key));

	return value != NULL && value[0] != '\0' ? value : "-";
}

static void
print_row(const char *id, const struct record *r)
{
	const json_t *status = json_object_get(r->state, "status");
	time_t started =
	    json_integer_value(json_object_get(r->state, "started")) / 1000;
	char state[32], when[32];

	if (!r->is_running && !shows_all)
		return;
	if (json_is_integer(status))
		snprintf(state, sizeof(state), "exit %d",
		    (int)json_integer_value(status));
	else
		snprintf(state, sizeof(state),
		    r->is_running ? "running" : "crashed");
	strftime(when, sizeof(when), "%FT%TZ", gmtime(&started));
	printf(ROW, id, state, when, text(r, "tier"), text(r, "command"));
}

int
ps_main(struct options *o)
{
	become_owner(o, 0, 0, "ps [--all]");
	shows_all = o->all;
	printf(ROW, "ID", "STATE", "STARTED", "TIER", "COMMAND");
	records_sweep(print_row);
	return EXIT_SUCCESS;
}

static struct record
find(const char *id)
{
	struct record r;

	records_sweep(NULL);
	if (!record_open(&r, id))
		fatalx("you have no task \"%.80s\"; see picket ps --all", id);
	return r;
}

static void
on_alarm(int signo)
{
}

int
kill_main(struct options *o)
{
	struct record r;
	int fd;

	become_owner(o, 1, 1, "kill ID");
	r = find(o->words[0]);
	fd = openat(r.folder, RECORD_SWITCH, O_WRONLY | O_NONBLOCK);
	if (!r.is_running || write(fd, "", 1) != 1)
		fatalx("the task %s is not running", o->words[0]);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	alarm(PATIENCE_S);
	if (flock(r.folder, LOCK_SH) == -1)
		fatalx("the task %s is told to end, but its picket still waits "
		       "for an image, or for its output to be read",
		    o->words[0]);
	return EXIT_SUCCESS;
}

int
logs_main(struct options *o)
{
	static const char *const parts[][2] = { { "output", RECORD_OUTPUT },
		{ "flows", RECORD_FLOWS }, { "report", RECORD_REPORT } };
	size_t i = 0;
	int fd;

	while (o->nwords > 1 && i < nitems(parts) &&
	    strcmp(o->words[1], parts[i][0]) != 0)
		i++;
	become_owner(o, 1, i < nitems(parts) ? 2 : 0, "logs " LOGS_SYNOPSIS);
	if (i == nitems(parts) ||
	    (fd = openat(find(o->words[0]).folder, parts[i][1], O_RDONLY)) ==
		-1)
		fatalx("the task %s has left no such record", o->words[0]);
	if (!stream_copy(fd, STDOUT_FILENO))
		fatal("cannot print the record");
	return EXIT_SUCCESS;
}
