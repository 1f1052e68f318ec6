#include <sys/mman.h>

#include <stdlib.h>

#include "cli/report/arena.h"
#include "common/log.h"

#define ARENA_SIZE  (64 << 20)
#define ALIGNMENT   8
#define ARENA_WORTH (256 << 10) /* bytes of text */

static char *arena;
static size_t used;

static void *
take(size_t size)
{
	char *piece = &arena[used];

	if (size > ARENA_SIZE - used)
		return malloc(size);
	used += roundup(size, ALIGNMENT);
	return piece;
}

static void
give_back(void *piece)
{
	if ((uintptr_t)piece - (uintptr_t)arena >= ARENA_SIZE)
		free(piece);
}

json_t *
arena_parse(const char *text, size_t size, json_error_t *error)
{
	json_t *json;

	if (size < ARENA_WORTH)
		return json_loadb(text, size, 0, error);
	if (arena == NULL) {
		arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (arena == MAP_FAILED)
			fatal("mmap");
		madvise(arena, ARENA_SIZE, MADV_HUGEPAGE);
	}
	json_set_alloc_funcs(take, give_back);
	json = json_loadb(text, size, 0, error);
	json_set_alloc_funcs(malloc, give_back);
	return json;
}
