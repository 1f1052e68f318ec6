/* Whole folders of the user's own. No link is followed. */
#ifndef SANDBOX_CLIENT_TREE_H
#define SANDBOX_CLIENT_TREE_H

#include <dirent.h>

#include "common/util.h"

/* Opens a folder, whatever its mode was. NULL if it is something else. */
DIR *tree_open(int parent, const char *name);
/* The next name but "." and "..", or NULL. */
const char *tree_next(DIR *);
/* True if the name is gone afterwards. */
bool tree_remove(int parent, const char *name);

#endif
