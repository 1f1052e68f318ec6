#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/policy/input.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool
input_from_fd(struct input *in, int fd, size_t max)
{
	ssize_t got;
	int error;

	*in = (struct input){ 0 };
	if (fd == -1)
		return false;
	/* Pages that nothing is read into cost nothing. */
	in->text = xreallocarray(NULL, max + 2, 1);
	while ((got = read(fd, &in->text[in->size], max + 1 - in->size)) > 0)
		in->size += got;
	in->text[in->size] = '\0';
	error = errno;
	if (in->size <= max && strncmp(in->text, BYTE_ORDER_MARK, 3) == 0) {
		in->size -= 3;
		memmove(in->text, &in->text[3], in->size + 1);
	}
	close(fd);
	if (got == -1) {
		free(in->text);
		*in = (struct input){ 0 };
	}
	errno = error;
	return got == 0;
}

bool
input_read(struct input *in, const struct account *account, const char *path,
    size_t max)
{
	return input_from_fd(in, account_open_named(account, path, O_RDONLY),
	    max);
}
