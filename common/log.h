/*
 * Logging. By default a line is escaped and written to stderr, after "picket:
 * ". A role sets a sink that sends its lines to the monitor instead.
 */
#ifndef COMMON_LOG_H
#define COMMON_LOG_H

#include "common/util.h"

#define LOG_LINE_MAX 1024

/* Sets the sink (NULL for stderr), and the status that fatal() exits with. */
void log_init(void (*sink)(const char *line), int fatal_status);

/* As in err(3): the forms without an x add the text of errno. */
#define log_warn(...)  log_line(true, __VA_ARGS__)
#define log_warnx(...) log_line(false, __VA_ARGS__)
#define fatal(...)     (log_warn(__VA_ARGS__), log_exit())
#define fatalx(...)    (log_warnx(__VA_ARGS__), log_exit())

void log_line(bool with_errno, const char *, ...) PRINTF_LIKE(2, 3);
_Noreturn void log_exit(void);

/*
 * Copies text in a form that neither a terminal nor GitHub's runner takes for a
 * command: bytes outside printable ASCII become \xNN, and so does the bracket
 * of "##[". Four times the length of the text, plus one, is always enough room.
 */
void log_escape(char *out, size_t size, const char *text);

#endif
