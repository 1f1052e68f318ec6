#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/path.h"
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
	return dir_open(parent, name);
}

bool
tree_remove(int parent, const char *name)
{
	DIR *dir = tree_open(parent, name);

	if (dir == NULL)
		return unlinkat(parent, name, 0) == 0 || errno == ENOENT;
	for (struct dirent *e; (e = dir_next(dir)) != NULL;)
		tree_remove(dirfd(dir), e->d_name);
	closedir(dir);
	return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}
