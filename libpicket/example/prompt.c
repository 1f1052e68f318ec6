/*
 * Performs one operation under a .fence policy, and asks on the terminal where
 * the policy says "ask".
 *
 *	cc prompt.c $(pkg-config --cflags --libs picket) -o prompt
 *	./prompt example.fence write playground/note hello
 *	./prompt example.fence delete playground/note
 */
#include <sys/wait.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include <picket.h>

/*
 * Prints text with '?' for each unprintable byte, because a file's name could
 * contain escape sequences that redraw the question.
 */
static void
show(FILE *tty, const char *text)
{
	fputc(' ', tty);
	for (; *text != '\0'; text++)
		fputc(*text >= ' ' && *text <= '~' ? *text : '?', tty);
}

static int
approve(const struct picket_request *request, unsigned line, void *context)
{
	static const char *const verbs[] = { "read", "write", "delete", "run",
		"connect to" };
	FILE *tty = fopen("/dev/tty", "r+");
	char answer[16] = "";
	int approved;

	if (tty == NULL)
		return 0;
	tcflush(fileno(tty), TCIFLUSH);
	fprintf(tty, "%s:%u: %s", (char *)context, line,
	    verbs[request->action]);
	show(tty, request->target);
	for (size_t i = 1; request->argv != NULL && request->argv[i] != NULL;
	     i++)
		show(tty, request->argv[i]);
	fputs("? [y/N] ", tty);
	fflush(tty);
	approved = fgets(answer, sizeof(answer), tty) != NULL &&
	    strcmp(answer, "y\n") == 0;
	fclose(tty);
	return approved;
}

static int
print_file(const struct picket *policy, const char *path,
    struct picket_error *error)
{
	size_t size;
	char *data;

	if (picket_read(policy, path, &data, &size, error) == -1)
		return -1;
	fwrite(data, 1, size, stdout);
	free(data);
	return 0;
}

static int
run(const struct picket *policy, char **words, struct picket_error *error)
{
	pid_t pid = picket_execute(policy, &words[1], words[0], NULL, error);
	int status;

	if (pid == -1)
		return -1;
	return waitpid(pid, &status, 0) == pid && WIFEXITED(status) ?
	    WEXITSTATUS(status) :
	    1;
}

static int
usage(void)
{
	fputs(
	    "usage: prompt FILE.fence read PATH | write PATH TEXT | delete PATH |\n"
	    "           run FOLDER COMMAND... | connect HOST PORT\n",
	    stderr);
	return 2;
}

static int
act(const struct picket *policy, const char *verb, int count, char **words,
    struct picket_error *error)
{
	int fd;

	if (strcmp(verb, "read") == 0 && count == 1)
		return print_file(policy, words[0], error);
	if (strcmp(verb, "write") == 0 && count == 2)
		return picket_write(policy, words[0], words[1],
		    strlen(words[1]), error);
	if (strcmp(verb, "delete") == 0 && count == 1)
		return picket_delete(policy, words[0], error);
	if (strcmp(verb, "run") == 0 && count >= 2)
		return run(policy, words, error);
	if (strcmp(verb, "connect") != 0 || count != 2)
		return usage();
	fd = picket_connect(policy, words[0], strtoul(words[1], NULL, 10),
	    error);
	return fd == -1 ? -1 : close(fd);
}

int
main(int argc, char **argv)
{
	struct picket_error error;
	struct picket *policy;
	int status = -1;

	if (argc < 4)
		return usage();
	if ((policy = picket_load(argv[1], &error)) != NULL) {
		picket_set_approver(policy, approve, argv[1]);
		status = act(policy, argv[2], argc - 3, &argv[3], &error);
		picket_free(policy);
	}
	if (status == -1)
		fprintf(stderr, "prompt: %s\n", error.message);
	return status == -1 ? 1 : status;
}
