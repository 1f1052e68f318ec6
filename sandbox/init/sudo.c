/*
 * The sandbox's sudo. It takes the options of sudo(8) that scripts use, and has
 * sudo_server.c start the command.
 */
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sandbox/init/init.h"

#define USAGE                                                                 \
	"usage: sudo [-ABEHkNnS] [-i | -s] [-D folder] [-g group] [-u user] " \
	"[NAME=VALUE] command\n"                                              \
	"       sudo -l [-U user] [command]\n"                                \
	"       sudo -h | -K | -k | -V | -v\n"

/* No password is ever asked for, so -ABkNnpS have nothing to change. */
static const char short_options[] = "+ABD:EHKNSU:Vg:hiklnp:su:v";
static const struct option long_options[] = {
	{ "askpass", no_argument, NULL, 'A' },
	{ "bell", no_argument, NULL, 'B' },
	{ "chdir", required_argument, NULL, 'D' },
	{ "group", required_argument, NULL, 'g' },
	{ "help", no_argument, NULL, 'h' },
	{ "list", no_argument, NULL, 'l' },
	{ "login", no_argument, NULL, 'i' },
	{ "no-update", no_argument, NULL, 'N' },
	{ "non-interactive", no_argument, NULL, 'n' },
	{ "other-user", required_argument, NULL, 'U' },
	{ "preserve-env", optional_argument, NULL, 'E' },
	{ "prompt", required_argument, NULL, 'p' },
	{ "remove-timestamp", no_argument, NULL, 'K' },
	{ "reset-timestamp", no_argument, NULL, 'k' },
	{ "set-home", no_argument, NULL, 'H' },
	{ "shell", no_argument, NULL, 's' },
	{ "stdin", no_argument, NULL, 'S' },
	{ "user", required_argument, NULL, 'u' },
	{ "validate", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

/* Each option's argument, or "" if it has none, or NULL if it is not given. */
static const char *given[UCHAR_MAX + 1];
/* The NAME=VALUE words, and the lists of --preserve-env. Each ends in NULL. */
static char **assignments, **kept;
static int server;

static _Noreturn void
usage(void)
{
	fputs(USAGE, stderr);
	exit(1);
}

static bool
is_assignment(const char *word)
{
	return word[0] != '/' && word[0] != '=' && strchr(word, '=') != NULL;
}

/* Options and assignments may alternate, up to the command or "--". */
static void
read_options(int argc, char **argv)
{
	char **next_assignment = assignments = calloc(argc + 1, sizeof(char *));
	char **next_kept = kept = calloc(argc + 1, sizeof(char *));

	if (assignments == NULL || kept == NULL)
		err(1, "calloc");
	while (optind < argc) {
		int c;

		if (argv[optind][0] != '-' && is_assignment(argv[optind])) {
			*next_assignment++ = argv[optind++];
			continue;
		}
		c = getopt_long(argc, argv, short_options, long_options, NULL);
		if (c == -1)
			break;
		if (c == 'E' && optarg != NULL)
			*next_kept++ = optarg;
		else if (c == '?' || (optarg != NULL && given[c] != NULL))
			usage();
		else
			given[c] = optarg != NULL ? optarg : "";
	}
}

static int
count_given(const char *letters)
{
	int count = 0;

	for (; *letters != '\0'; letters++)
		count += given[(unsigned char)*letters] != NULL;
	return count;
}

static void
check_options(bool has_command)
{
	if (count_given("KVhilsv") > 1 || count_given("Ei") > 1 ||
	    (given['U'] && !given['l']) ||
	    (has_command ? count_given("KVhv") > 0 :
			   count_given("KVhiklsv") == 0))
		usage();
}

static bool
is_named(const char *wanted, const char *name, unsigned id)
{
	char number[16];

	snprintf(number, sizeof(number), "#%u", id);
	return strcmp(wanted, number) == 0 || strcmp(wanted, name) == 0;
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

	if (!given['E']) {
		environ = NULL;
		keep(old, "LANG,LC_ALL,LC_CTYPE,TERM,TZ");
	}
	if (!given['E'] || given['H'])
		setenv("HOME", pw->pw_dir, 1);
	setenv("PATH", STANDARD_PATH, 1);
	setenv("USER", pw->pw_name, 1);
	setenv("LOGNAME", pw->pw_name, 1);
	setenv("SHELL", pw->pw_shell, 1);
	setenv("SUDO_USER", caller != NULL ? caller : "", 1);
	set_number("SUDO_UID", getuid());
	set_number("SUDO_GID", getgid());
	for (char **names = kept; *names != NULL; names++)
		keep(old, *names);
	for (char **entry = assignments; *entry != NULL; entry++)
		putenv(*entry);
}

/*
 * Joins the words into a script. As in sudo(8), "$" is left unquoted, so that
 * the shell expands variables.
 */
static char *
quote(char **words)
{
	char *script;
	size_t size;
	FILE *file = open_memstream(&script, &size);

	if (file == NULL)
		err(1, "open_memstream");
	for (; *words != NULL; words++) {
		if (**words == '\0')
			fputs("''", file);
		for (const char *c = *words; *c != '\0'; c++) {
			if (isalnum((unsigned char)*c) || strchr("_-$", *c))
				fputc(*c, file);
			else
				fprintf(file, *c == '\n' ? "'%c'" : "\\%c", *c);
		}
		fputc(' ', file);
	}
	if (fclose(file) == EOF)
		err(1, "open_memstream");
	return script;
}

static char **
through_shell(char *shell, char **words)
{
	static char *args[5];
	char **next = args;

	*next++ = shell;
	if (given['i'])
		*next++ = (char *)"-l";
	if (*words != NULL) {
		*next++ = (char *)"-c";
		*next++ = quote(words);
	}
	return args;
}

static bool
find_program(const char *name, char path[PATH_MAX])
{
	char folders[] = STANDARD_PATH, *rest = folders;
	bool has_slash = strchr(name, '/') != NULL;
	struct stat st;

	for (const char *folder; (folder = strsep(&rest, ":")) != NULL;) {
		snprintf(path, PATH_MAX, "%s%s%s", has_slash ? "" : folder,
		    has_slash ? "" : "/", name);
		if (stat(path, &st) == 0 && S_ISREG(st.st_mode) &&
		    (st.st_mode & 0111))
			return true;
	}
	return false;
}

/* sudo -l prints the caller's rights, or the command that would be run. */
static void
list(char **words)
{
	char path[PATH_MAX];

	if (given['U'])
		find_user(given['U']);
	if (*words == NULL) {
		puts(
		    "Every user may run the following commands in the sandbox:\n"
		    "    (ALL : ALL) NOPASSWD: ALL");
		return;
	}
	if (!find_program(*words, path))
		errx(1, "%s: command not found", *words);
	fputs(path, stdout);
	while (*++words != NULL)
		printf(" %s", *words);
	putchar('\n');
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

static int
run(const struct passwd *pw, gid_t gid, char **words)
{
	struct exec_request request = { .head = { .uid = pw->pw_uid,
					    .gid = gid,
					    .umask = umask(0) | 022 } };
	char *shell = given['s'] ? getenv("SHELL") : NULL;

	if (shell == NULL || *shell == '\0')
		shell = pw->pw_shell;
	request.folder = given['D'] ? given['D'] :
	    given['i']		    ? pw->pw_dir :
				      ".";
	if (request.folder[0] != '/') {
		char *here = getcwd(NULL, 0), *whole;

		if (here == NULL ||
		    asprintf(&whole, "%s/%s", here, request.folder) == -1)
			err(1, "the current folder");
		request.folder = whole;
	}
	request.args = count_given("is") ? through_shell(shell, words) : words;
	make_environment(pw);
	request.env = environ;
	return run_through_server(&request);
}

int
sudo_main(int argc, char **argv)
{
	char user[16];
	struct passwd pw;
	gid_t gid;

	read_options(argc, argv);
	check_options(optind < argc);
	/* -g without -u changes only the group. */
	snprintf(user, sizeof(user), "#%u", given['g'] ? getuid() : 0);
	pw = find_user(given['u'] ? given['u'] : user);
	gid = given['g'] ? find_group(given['g']) : pw.pw_gid;
	if (given['l'])
		list(&argv[optind]);
	else if (given['h'])
		fputs(USAGE, stdout);
	else if (given['V'])
		puts("Picket's sudo for the sandbox");
	else if (optind < argc || count_given("is") > 0)
		return run(&pw, gid, &argv[optind]);
	return 0;
}
