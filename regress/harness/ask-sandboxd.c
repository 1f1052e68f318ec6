/*
 * usage: ask-sandboxd FAULT
 *
 * Asks the machine's picket-sandboxd for a sandbox, with one thing wrong in the
 * request. Prints "launched" if it gets the launcher's channel, which it holds
 * until its input ends, and otherwise "refused".
 */
#include <sys/mman.h>
#include <sys/un.h>

#include <event2/event.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/policy/plan.h"
#include "common/sealed.h"
#include "proto/sandbox.h"

static const char *fault;
static struct plan plan = { .uid = 1,
	.id = "asked",
	.dns = { .nupstreams = 1,
	    .upstreams = { { AF_INET, { 192, 0, 2, 53 } } } },
	.sandbox = { .network = NETWORK_GUARDED,
	    .ngroups = 1,
	    .groups = { 42 } } };

static bool
is(const char *name)
{
	return strcmp(fault, name) == 0;
}

static bool
on_other(const struct message *m)
{
	return true;
}

static bool
on_launcher(const struct message *m)
{
	puts("launched");
	fflush(stdout);
	while (getchar() != EOF)
		continue;
	exit(0);
}

static const struct chan_row from_server[] = {
	{ MSG_LOG, sizeof(struct msg_log), PHASE_ANY, 0, on_other },
	{ MSG_HELLO_REPLY, 0, PHASE_ANY, 0, on_other },
	{ MSG_LOG_PIPE, 0, PHASE_ANY, CHAN_FD, on_other },
	{ MSG_LAUNCHER, 0, PHASE_ANY, CHAN_FD, on_launcher },
	{ 0 },
};

static void
on_down(void *arg, const char *why)
{
	puts("refused");
	exit(0);
}

static int
make_plan(void)
{
	int fd;

	plan.scope = is("none") ? SCOPE_MACHINE : SCOPE_COMMAND;
	plan.nrules = is("rules") ? RULES_MAX + 1 : is("rule");
	if (is("id"))
		strcpy(plan.id, "a b");
	if (is("unboxed"))
		plan.sandbox.network = NETWORK_NO_SANDBOX;
	if (!is("unsealed"))
		return sealed_store(&plan, sizeof(plan),
		    sizeof(plan) + is("size"));
	fd = memfd_create("plan", 0);
	return write(fd, &plan, sizeof(plan)) == -1 ? -1 : fd;
}

int
main(int argc, char **argv)
{
	struct sockaddr_un name = { AF_UNIX, SANDBOX_SOCKET };
	struct event_base *base = event_base_new();
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	struct chan *server;

	if (argc != 2 ||
	    connect(fd, (struct sockaddr *)&name, sizeof(name)) == -1)
		fatal("%s", SANDBOX_SOCKET);
	fault = argv[1];
	server = chan_open(base, fd, from_server, on_down, NULL);
	if (!is("order"))
		chan_send(server, is("type") ? MSG_MOUNT_TABLE : MSG_HELLO,
		    "text", is("body") ? 4 : 0);
	chan_send_fd(server, MSG_TASK_FLOW_LOG, NULL, 0,
	    is("foreign")    ? open("/etc/passwd", O_RDONLY) :
		is("folder") ? open(".", O_RDONLY) :
			       memfd_create("flows", 0));
	chan_send_fd(server, MSG_REQUEST, NULL, 0,
	    is("bare") ? -1 : make_plan());
	event_base_dispatch(base);
}
