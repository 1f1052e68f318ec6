/*
 * The sandbox's sudo. It takes the options of sudo(8) that scripts use, and has
 * sudo_server.c start the command.
 */
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <err.h>
#include <getopt.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sandbox/init/init.h"

static const struct option long_options[] = {
	{ "group", required_argument, NULL, 'g' },
	{ "login", no_argument, NULL, 'i' },
	{ "non-interactive", no_argument, NULL, 'n' },
	{ "preserve-env", optional_argument, NULL, 'E' },
	{ "set-home", no_argument, NULL, 'H' },
	{ "shell", no_argument, NULL, 's' },
	{ "user", required_argument, NULL, 'u' },
	{ 0 },
};

static struct {
	const char *user, *group;
	char *kept; /* names, with commas between */
	bool keeps_all, login, shell, only_checks;
} options = { .user = "#0" };

static int server;

static void
read_options(int argc, char **argv)
{
	int c;

	while ((c = getopt_long(argc, argv, "+AEHKPSg:iklnp:su:v", long_options,
		    NULL)) != -1) {
		if (c == '?')
			errx(1,
			    "the sandbox's sudo takes -EHKSiklnsv, -g and -u");
		if (c == 'u')
			options.user = optarg;
		if (c == 'g')
			options.group = optarg;
		if (c == 'E' && optarg != NULL)
			options.kept = optarg;
		options.keeps_all |= c == 'E' && optarg == NULL;
		options.login |= c == 'i';
		options.shell |= c == 'i' || c == 's';
		options.only_checks |= strchr("Kklv", c) != NULL;
	}
}

static bool
is_named(const char *wanted, const char *name, unsigned id)
{
	return wanted[0] == '#' ? strtoul(&wanted[1], NULL, 10) == id :
				  strcmp(wanted, name) == 0;
}

/* Reads /etc/passwd, since a static program cannot load NSS modules. */
static struct passwd
find_user(const char *wanted)
{
	FILE *file = fopen("/etc/passwd", "re");
	const struct passwd *pw;

	while (file != NULL && (pw = fgetpwent(file)) != NULL) {
		if (is_named(wanted, pw->pw_name, pw->pw_uid))
			return *pw;
	}
	if (!is_named(wanted, "root", 0))
		errx(1, "unknown user %s", wanted);
	return (struct passwd){ .pw_name = (char *)"root",
		.pw_dir = (char *)"/root",
		.pw_shell = (char *)"/bin/sh" };
}

static gid_t
find_group(const char *wanted)
{
	FILE *file = fopen("/etc/group", "re");
	const struct group *group;

	while (file != NULL && (group = fgetgrent(file)) != NULL) {
		if (is_named(wanted, group->gr_name, group->gr_gid))
			return group->gr_gid;
	}
	errx(1, "unknown group %s", wanted);
}

/* Copies the named variables, a list with commas, from the old environment. */
static void
keep(char **old, const char *names)
{
	for (size_t len; *names != '\0'; names += len + (names[len] == ',')) {
		len = strcspn(names, ",");
		for (char **entry = old; *entry != NULL; entry++) {
			if (strncmp(*entry, names, len) == 0 &&
			    (*entry)[len] == '=')
				putenv(*entry);
		}
	}
}

static void
set_number(const char *name, unsigned number)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", number);
	setenv(name, text, 1);
}

static void
make_environment(const struct passwd *pw)
{
	const char *caller = getenv("USER");
	char **old = environ;

	if (!options.keeps_all) {
		environ = NULL;
		keep(old, "LANG,LC_ALL,LC_CTYPE,TERM,TZ");
		setenv("HOME", pw->pw_dir, 1);
	}
	setenv("PATH", STANDARD_PATH, 1);
	setenv("USER", pw->pw_name, 1);
	setenv("LOGNAME", pw->pw_name, 1);
	setenv("SHELL", pw->pw_shell, 1);
	setenv("SUDO_USER", caller != NULL ? caller : "", 1);
	set_number("SUDO_UID", getuid());
	set_number("SUDO_GID", getgid());
	if (options.kept != NULL)
		keep(old, options.kept);
}

/* Passes the words to the shell as "$@", so that they need no quoting. */
static char **
through_shell(const struct passwd *pw, char **words, size_t count)
{
	char **args = calloc(count + 6, sizeof(*args)), **next = args;

	if (args == NULL)
		err(1, "calloc");
	*next++ = pw->pw_shell;
	if (options.login)
		*next++ = (char *)"-l";
	if (count > 0) {
		*next++ = (char *)"-c";
		*next++ = (char *)"\"$@\"";
		*next++ = pw->pw_shell;
	}
	memcpy(next, words, count * sizeof(*words));
	return args;
}

static void
forward_signal(int signo)
{
	send(server, &(uint8_t){ signo }, 1, MSG_NOSIGNAL);
}

static int
run_through_server(const struct exec_request *request)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM,
		SIGUSR1, SIGUSR2 };
	struct sockaddr_un name = { AF_UNIX, SANDBOX_SUDO_SOCKET };
	int fds[SUDO_FDS] = { 0, 1, 2, exec_request_store(request) };
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fds))];
	} rights = { { CMSG_LEN(sizeof(fds)), SOL_SOCKET, SCM_RIGHTS } };
	uint8_t byte = 0;
	struct msghdr msg = { .msg_iov = &(struct iovec){ &byte, 1 },
		.msg_iovlen = 1,
		.msg_control = &rights,
		.msg_controllen = sizeof(rights) };

	memcpy(CMSG_DATA(&rights.header), fds, sizeof(fds));
	if ((server = socket(AF_UNIX, SOCK_SEQPACKET, 0)) == -1 ||
	    connect(server, (struct sockaddr *)&name, sizeof(name)) == -1 ||
	    sendmsg(server, &msg, 0) == -1)
		err(1, "cannot reach the sandbox's root");
	for (size_t i = 0; i < nitems(signals); i++)
		signal(signals[i], forward_signal);
	return read(server, &byte, 1) == 1 ? byte : 1;
}

int
sudo_main(int argc, char **argv)
{
	struct exec_request request = { .head.umask = umask(0) | 022 };
	struct passwd pw;

	read_options(argc, argv);
	pw = find_user(options.user);
	make_environment(&pw);
	for (; optind < argc && strchr(argv[optind], '=') != NULL; optind++)
		putenv(argv[optind]);
	if (optind == argc && !options.shell) {
		if (!options.only_checks)
			warnx("no command to run");
		return !options.only_checks;
	}
	request.head.uid = pw.pw_uid;
	request.head.gid = options.group ? find_group(options.group) :
					   pw.pw_gid;
	request.folder = options.login ? pw.pw_dir : getcwd(NULL, 0);
	if (request.folder == NULL)
		err(1, "the current folder");
	request.args = options.shell ?
	    through_shell(&pw, &argv[optind], argc - optind) :
	    &argv[optind];
	request.env = environ;
	return run_through_server(&request);
}
