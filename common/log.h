/*
 * The one path for Picket's own messages. By default a line goes to stderr,
 * behind "picket: " and escaped; a role sends its lines to the monitor.
 */
#ifndef COMMON_LOG_H
#define COMMON_LOG_H

#include "common/util.h"

#define LOG_LINE_MAX 1024

/* Where lines go (NULL: stderr), and the status that fatal() exits with. */
void log_init(void (*sink)(const char *line), int fatal_status);

/* As in err(3): the forms without an x add the text of errno. */
void log_warn(const char *, ...) PRINTF_LIKE(1, 2);
void log_warnx(const char *, ...) PRINTF_LIKE(1, 2);
_Noreturn void fatal(const char *, ...) PRINTF_LIKE(1, 2);
_Noreturn void fatalx(const char *, ...) PRINTF_LIKE(1, 2);

/*
 * Copies text so that it means nothing to a terminal or to a runner: bytes
 * outside printable ASCII become \xNN, and so does the bracket of "##[".
 * Four times the length of the text, plus one, is always enough room.
 */
void log_escape(char *out, size_t size, const char *text);

#endif
