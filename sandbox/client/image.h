/* Prepares the root file system that --rootfs names. */
#ifndef SANDBOX_CLIENT_IMAGE_H
#define SANDBOX_CLIENT_IMAGE_H

#include "proto/sandbox.h"

/*
 * `name` is a container image or an unpacked root. An image is unpacked in
 * `folder`, which must not exist yet. Sets the mount table's root. Any failure
 * is fatal.
 */
void image_prepare(const char *name, const char *folder, char **caller_env,
    struct mount_table *);

#endif
