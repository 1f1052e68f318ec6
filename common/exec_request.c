/*
 * The stored form of a request is its head, the number of arguments, the number
 * of variables, and then the folder, the arguments and the variables, each with
 * its NUL.
 */
#include <sys/mman.h>
#include <sys/stat.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exec_request.h"

static bool
store_strings(int fd, char *const *words)
{
	for (; *words != NULL; words++) {
		if (!stream_write(fd, *words, strlen(*words) + 1))
			return false;
	}
	return true;
}

int
exec_request_store(const struct exec_request *request)
{
	int fd = memfd_create("request", MFD_CLOEXEC);
	uint32_t counts[2] = { 0 };

	while (request->args[counts[0]] != NULL)
		counts[0]++;
	while (request->env[counts[1]] != NULL)
		counts[1]++;
	if (stream_write(fd, &request->head, sizeof(request->head)) &&
	    stream_write(fd, counts, sizeof(counts)) &&
	    stream_write(fd, request->folder, strlen(request->folder) + 1) &&
	    store_strings(fd, request->args) && store_strings(fd, request->env))
		return fd;
	close(fd);
	return -1;
}

static char **
load_strings(char **next, const char *end, size_t count)
{
	char **words;

	/* A string takes at least one byte, which bounds the allocation. */
	if (*next > end || count > (size_t)(end - *next))
		return NULL;
	words = calloc(count + 1, sizeof(*words));
	for (size_t i = 0; words != NULL && i < count; i++) {
		if (*next >= end) {
			free(words);
			return NULL;
		}
		words[i] = *next;
		*next += strlen(*next) + 1;
	}
	return words;
}

bool
exec_request_load(struct exec_request *request, int fd)
{
	uint32_t counts[2];
	size_t fixed = sizeof(request->head) + sizeof(counts);
	struct stat st;
	char *data, *next;

	if (fstat(fd, &st) == -1 || (size_t)st.st_size <= fixed ||
	    (data = calloc(1, st.st_size + 1)) == NULL)
		return false;
	if (pread(fd, data, st.st_size, 0) != st.st_size) {
		free(data);
		return false;
	}
	memcpy(&request->head, data, sizeof(request->head));
	memcpy(counts, &data[sizeof(request->head)], sizeof(counts));
	request->folder = &data[fixed];
	next = &data[fixed + strlen(request->folder) + 1];
	request->args = load_strings(&next, &data[st.st_size], counts[0]);
	request->env = load_strings(&next, &data[st.st_size], counts[1]);
	return counts[0] > 0 && request->args != NULL && request->env != NULL;
}
