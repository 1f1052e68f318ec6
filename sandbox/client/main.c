/* The talk with picket-sandboxd and with the launcher. */
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/client/record.h"
#include "sandbox/client/sandbox.h"
#include "common/sealed.h"
#include "common/role.h"
#include "common/spawn.h"

static struct options *options;
static struct event_base *base;
static struct chan *server;
static struct record record = { .folder = -1 };
static struct monitor_result outcome = { .end.status = EXIT_PICKET,
	.report_fd = -1 };
static int connection, kill_switch, passed[INIT_FD_STATUS];
static int status = EXIT_PICKET;
static pid_t session;

/* The socket is made as the user, since that is who the server must see. */
static void
start_own_server(const struct account *account)
{
	int pair[2];

	temporarily_use_uid(account);
	chan_pair(pair);
	restore_uid();
	signal(SIGCHLD, SIG_DFL);
	session = spawn(&(struct spawn){ .name = "sandboxd",
	    .parent = pair[1],
	    .plan = -1,
	    .jail = -1,
	    .state = -1,
	    .cgroup = -1,
	    .args = (char *[]){ (char *)"once", NULL } });
	close(pair[1]);
	connection = pair[0];
	account_become(account);
}

void
sandbox_connect(const struct account *account)
{
	struct sockaddr_un name = { AF_UNIX, SANDBOX_SOCKET };

	if (geteuid() == 0) {
		start_own_server(account);
		return;
	}
	if (account->uid != getuid())
		fatalx("only root can start a sandbox for another user");
	connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (connect(connection, (struct sockaddr *)&name, sizeof(name)) == 0)
		return;
	if (errno == ENOENT)
		fatalx(
		    "a sandbox needs sudo, or a guard that serves them: give "
		    "Picket's Action \"sandbox: true\", or picket run --sandbox");
	fatal("this machine's guard does not serve a sandbox to uid %u",
	    getuid());
}

static void
end_record(void)
{
	record_end(&record, status);
}

static void
begin_record(void)
{
	records_sweep(NULL);
	record_begin(&record, options->plan->id, sandbox.keep_seconds,
	    sandbox.tier != NULL ? basename((char *)options->fence_path) : "",
	    options->words[0], options->plan->sandbox.limits.seconds);
	if (atexit(end_record) != 0 ||
	    (kill_switch = openat(record.folder, RECORD_SWITCH,
		 O_RDWR | O_CLOEXEC)) == -1)
		fatal("cannot open the task's switch");
}

static bool
on_welcome(const struct message *m)
{
	struct exec_request order = {
		{ .uid = getuid(), .gid = getgid(), .umask = umask(0) },
		sandbox.workspace, options->words, sandbox.env.list
	};
	char image[PATH_MAX];

	umask(order.head.umask);
	begin_record();
	snprintf(image, sizeof(image), "%s/" RECORD_IMAGE, record.path);
	if (sandbox.rootfs != NULL)
		image_fetch(sandbox.rootfs, image);
	relay_start(base, record_create(&record, RECORD_OUTPUT), &order,
	    passed);
	if ((passed[INIT_FD_REQUEST] = exec_request_store(&order)) == -1)
		fatal("cannot store the command");
	chan_send_fd(server, MSG_TASK_FLOW_LOG, NULL, 0,
	    record_create(&record, RECORD_FLOWS));
	chan_send_fd(server, MSG_REQUEST, NULL, 0, plan_seal(options->plan));
	chan_set_phase(server, PHASE_RUN);
	return true;
}

/* The outcome comes from the server, whatever became of the launcher. */
static void
on_launcher_down(void *arg, const char *fault)
{
}

static bool
on_launcher(const struct message *m)
{
	struct chan *launcher = chan_open(base, m->fd, role_no_messages,
	    on_launcher_down, NULL);
	const struct mount_table *view = &sandbox.view;

	for (uint32_t i = 0; i < nitems(passed); i++)
		chan_send_fd(launcher, MSG_INIT_FD, &(struct msg_init_fd){ i },
		    sizeof(struct msg_init_fd), passed[i]);
	chan_send_copy(launcher, MSG_KILL_FIFO, NULL, 0, kill_switch);
	chan_send_fd(launcher, MSG_MOUNT_TABLE, NULL, 0,
	    sealed_store(view,
		(const char *)&view->entries[view->nentries] -
		    (const char *)view,
		sizeof(*view)));
	return true;
}

static bool
on_messages(const struct message *m)
{
	relay_messages(base, m->fd);
	return true;
}

static bool
on_log(const struct message *m)
{
	log_warnx("%.*s", LOG_LINE_MAX, (const char *)m->body);
	return true;
}

static bool
on_outcome(const struct message *m)
{
	outcome.end = *(const struct msg_guard_ended *)m->body;
	outcome.report_fd = m->fd;
	return true;
}

static const struct chan_row from_server[] = {
	{ MSG_LOG, sizeof(struct msg_log), PHASE_ANY, 0, on_log },
	{ MSG_HELLO_REPLY, 0, PHASE_SETUP, CHAN_ONCE, on_welcome },
	{ MSG_LOG_PIPE, 0, PHASE_RUN, CHAN_FD | CHAN_ONCE, on_messages },
	{ MSG_LAUNCHER, 0, PHASE_RUN, CHAN_FD | CHAN_ONCE, on_launcher },
	{ MSG_SANDBOX_ENDED, sizeof(struct msg_guard_ended), PHASE_RUN,
	    CHAN_FD | CHAN_ONCE, on_outcome },
	{ 0 },
};

static void
on_server_down(void *arg, const char *fault)
{
	event_base_loopbreak(base);
}

int
sandbox_main(struct options *o)
{
	options = o;
	if ((base = event_base_new()) == NULL)
		fatalx("cannot make an event loop");
	server = chan_open(base, connection, from_server, on_server_down, NULL);
	chan_send(server, MSG_HELLO, NULL, 0);
	event_base_dispatch(base);
	if (session != 0)
		waitpid(session, NULL, 0);
	if (record.folder != -1 && !relay_finish())
		outcome.end.status = EXIT_PICKET;
	if (outcome.report_fd == -1)
		fatalx("picket-sandboxd gave no outcome");
	if (outcome.end.reported && lseek(outcome.report_fd, 0, SEEK_SET) == 0)
		stream_copy(outcome.report_fd,
		    record_create(&record, RECORD_REPORT));
	return status = exec_conclude(o, &outcome);
}
