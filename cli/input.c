#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/input.h"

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
	return input_from_fd(in, account_open(account, path, O_RDONLY, 0), max);
}
