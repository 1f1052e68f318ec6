/*
 * Finds the credentials that actions/checkout leaves in a repository's git
 * settings. Depending on its version and inputs, that is a header, an included
 * file, an SSH key or a password in a URL.
 */
#ifndef SANDBOX_CLIENT_CHECKOUT_H
#define SANDBOX_CLIENT_CHECKOUT_H

#include "sandbox/client/strlist.h"

/* Adds each .git in the workspace, outside node_modules, to the list. */
void checkout_find_git_paths(const char *workspace, struct strlist *git_paths);
/* Notes a problem if the git settings under those paths have credentials. */
void checkout_refuse_credentials(const struct strlist *git_paths);

#endif
