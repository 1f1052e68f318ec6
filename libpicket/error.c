#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libpicket/private.h"
#include "common/log.h"

int
error_set(struct picket_error *error, enum picket_status status, unsigned line,
    const char *format, ...)
{
	char text[sizeof(error->message)];
	int errnum = errno;
	va_list ap;

	if (status == PICKET_ERR_NAME || status == PICKET_ERR_PARSE)
		errnum = EINVAL;
	else if (status != PICKET_ERR_IO)
		errnum = EACCES;
	if (error != NULL) {
		va_start(ap, format);
		vsnprintf(text, sizeof(text), format, ap);
		va_end(ap);
		log_escape(error->message, sizeof(error->message), text);
		error->status = status;
		error->errnum = errnum;
		error->line = line;
		error->request = (struct picket_request){ 0 };
	}
	errno = errnum;
	return -1;
}

int
error_io(struct picket_error *error, const char *verb, const char *object)
{
	char text[128];

	return error_set(error, PICKET_ERR_IO, 0, "cannot %s %.400s: %s", verb,
	    object,
	    errno == ESTALE ? "it was replaced while it waited for approval" :
			      strerror_r(errno, text, sizeof(text)));
}
