#include <fcntl.h>
#include <string.h>

#include "common/path.h"
#include "common/policy/input.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool
input_from_fd(struct input *in, int fd, size_t max)
{
	*in = (struct input){ 0 };
	if (!read_all(fd, max, &in->text, &in->size))
		return false;
	if (in->size <= max && strncmp(in->text, BYTE_ORDER_MARK, 3) == 0) {
		in->size -= 3;
		memmove(in->text, &in->text[3], in->size + 1);
	}
	return true;
}

bool
input_read(struct input *in, const struct account *account, const char *path,
    size_t max)
{
	return input_from_fd(in, account_open_named(account, path, O_RDONLY),
	    max);
}
