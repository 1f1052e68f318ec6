#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sandbox/client/tree.h"

DIR *
tree_open(int parent, const char *name)
{
	struct stat st;

	if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW) == -1 ||
	    !S_ISDIR(st.st_mode))
		return NULL;
	if ((st.st_mode & S_IRWXU) != S_IRWXU &&
	    fchmodat(parent, name, st.st_mode | S_IRWXU, 0) == -1)
		return NULL;
	return fdopendir(openat(parent, name,
	    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

const char *
tree_next(DIR *dir)
{
	const struct dirent *e;

	while ((e = readdir(dir)) != NULL) {
		if (strcmp(e->d_name, ".") != 0 && strcmp(e->d_name, "..") != 0)
			return e->d_name;
	}
	return NULL;
}

bool
tree_remove(int parent, const char *name)
{
	DIR *dir = tree_open(parent, name);

	if (dir == NULL)
		return unlinkat(parent, name, 0) == 0 || errno == ENOENT;
	for (const char *inner; (inner = tree_next(dir)) != NULL;)
		tree_remove(dirfd(dir), inner);
	closedir(dir);
	return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}
