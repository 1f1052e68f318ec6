#include <sys/mman.h>

#include <stdlib.h>

#include "cli/report/arena.h"
#include "common/log.h"

#define ARENA_SIZE  (64 << 20)
#define ALIGNMENT   8
#define ARENA_WORTH (256 << 10) /* bytes of text */

static uintptr_t start, next;

static void *
take(size_t size)
{
	uintptr_t piece = next;

	if (size > start + ARENA_SIZE - next)
		return malloc(size);
	next += roundup(size, ALIGNMENT);
	return (void *)piece;
}

static void
give_back(void *piece)
{
	if ((uintptr_t)piece - start >= ARENA_SIZE)
		free(piece);
}

json_t *
arena_parse(const char *text, size_t size, json_error_t *error)
{
	json_t *json;
	void *memory;

	if (size < ARENA_WORTH)
		return json_loadb(text, size, 0, error);
	if (start == 0) {
		memory = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (memory == MAP_FAILED)
			fatal("mmap");
		madvise(memory, ARENA_SIZE, MADV_HUGEPAGE);
		start = next = (uintptr_t)memory;
	}
	json_set_alloc_funcs(take, give_back);
	json = json_loadb(text, size, 0, error);
	json_set_alloc_funcs(malloc, give_back);
	return json;
}
