/*
 * The job shares the terminal. It could consume the answer, redraw the
 * question, or send an escape sequence to which the terminal replies with
 * input. So the job is frozen first. After a pause for such replies to arrive,
 * pending input is discarded and the job's terminal modes are replaced.
 */
#include <sys/ttydefaults.h>

#include <errno.h>
#include <event2/event.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "launch/askd/prompt.h"
#include "proto/ask.h"

#define DRAIN_MS   100
#define TIMEOUT_MS 30000
/* Ends any escape sequence or string, and resets colours and character set. */
#define RESET "\030\033\\\033[0m\017\033(B"

static int terminal = -1, freezer = -1;
static struct event *drained, *timeout, *readable;
static struct termios saved;
static bool modes_changed;
static void (*finish)(bool);
static char question[4 * sizeof(struct msg_ask_access) + 512];

static bool
show(const char *text)
{
	return write(terminal, text, strlen(text)) == (ssize_t)strlen(text);
}

static void
freeze(bool frozen)
{
	if (write(freezer, frozen ? "1" : "0", 1) != 1)
		fatal("cannot freeze or thaw the command");
}

void
prompt_end(void)
{
	if (finish == NULL)
		return;
	finish = NULL;
	event_del(drained);
	event_del(timeout);
	event_del(readable);
	if (modes_changed)
		tcsetattr(terminal, TCSANOW, &saved);
	modes_changed = false;
	freeze(false);
}

/* Sets plain line mode. The interrupt key ends the line, and so means no. */
static bool
take_terminal(void)
{
	struct termios plain;

	if (tcgetattr(terminal, &saved) == -1)
		return false;
	modes_changed = true;
	plain = saved;
	plain.c_iflag = ICRNL;
	plain.c_oflag = OPOST | ONLCR;
	plain.c_lflag = ICANON | ECHO | ECHOE | ECHOK;
	memset(plain.c_cc, _POSIX_VDISABLE, sizeof(plain.c_cc));
	plain.c_cc[VEOF] = CEOF;
	plain.c_cc[VEOL] = CINTR;
	plain.c_cc[VERASE] = CERASE;
	plain.c_cc[VKILL] = CKILL;
	return tcsetattr(terminal, TCSANOW, &plain) == 0 &&
	    tcflow(terminal, TCOON) == 0 && tcflush(terminal, TCIFLUSH) == 0;
}

static void
on_drained(int fd, short what, void *arg)
{
	if (take_terminal() && show(question) && event_add(readable, NULL) == 0)
		role_timer_set(timeout, TIMEOUT_MS);
	else
		finish(false);
}

static void
on_timeout(int fd, short what, void *arg)
{
	tcflush(terminal, TCIFLUSH);
	show("no answer, so denied\n");
	finish(false);
}

static void
on_readable(int fd, short what, void *arg)
{
	char line[16] = "";

	if (read(terminal, line, sizeof(line) - 1) == -1 && errno == EAGAIN)
		return;
	if (strchr(line, '\n') == NULL) {
		tcflush(terminal, TCIFLUSH);
		show("\n");
	}
	finish(strcasecmp(line, "y\n") == 0 || strcasecmp(line, "yes\n") == 0);
}

void
prompt_begin(unsigned line, const char *text, void (*done)(bool))
{
	static char escaped[4 * sizeof(struct msg_ask_access)];

	log_escape(escaped, sizeof(escaped), text);
	snprintf(question, sizeof(question),
	    RESET "\npicket: line %u asks: %s? [y/N] ", line, escaped);
	finish = done;
	freeze(true);
	role_timer_set(drained, DRAIN_MS);
}

bool
prompt_on_terminal(const struct message *m)
{
	terminal = m->fd;
	drained = role_timer(on_drained, NULL);
	timeout = role_timer(on_timeout, NULL);
	readable = role_watch(terminal, on_readable, NULL);
	return event_del(readable) == 0;
}

bool
prompt_on_freezer(const struct message *m)
{
	freezer = m->fd;
	return terminal != -1;
}
