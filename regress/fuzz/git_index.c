/* A git index. Each path that it yields is below the work tree. */
#include "common/git_index.h"
#include "regress/fuzz/fuzz.h"

static bool
check_path(const char *path, void *arg)
{
	assert(strncmp(path, "/top/", 5) == 0 && strlen(path) > 5);
	return false;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	assert(git_index_search(data, size, "/top", check_path, NULL) !=
	    GIT_FOUND);
	return 0;
}
