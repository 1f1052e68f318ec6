/*
 * skopeo fetches the image and tar unpacks each layer, both as the job's user.
 * Each layer is unpacked in an empty folder, so that it cannot write through a
 * symbolic link from an earlier layer. Its files are then moved into the root.
 */
#include <sys/stat.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <paths.h>
#include <pwd.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exec_request.h"
#include "common/log.h"
#include "common/path.h"
#include "sandbox/client/environment.h"
#include "sandbox/client/image.h"
#include "sandbox/client/tree.h"

#define WHITEOUT ".wh."
#define OPAQUE	 ".wh..wh..opq"
#define DIGEST	 "sha256:"

/* skopeo's transports that need no daemon. */
static const char *const transports[] = { "docker://",
	"oci:", "oci-archive:", "docker-archive:", "dir:" };

/*
 * Runs a program, and returns true if it succeeds. Its output goes to stderr,
 * since stdout belongs to the sandboxed command.
 */
static bool
run(const char *const *args, char **env)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;
	int status;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, _PATH_DEVNULL,
	    O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
	    STDOUT_FILENO);
	errno = posix_spawnp(&pid, args[0], &actions, NULL, (char **)args, env);
	if (errno != 0)
		fatal("an image needs %s", args[0]);
	posix_spawn_file_actions_destroy(&actions);
	return waitpid(pid, &status, 0) == pid && status == 0;
}

/* HOME comes from the password database, because under sudo ours is root's. */
static char **
skopeo_environment(char **caller_env, const char *folder)
{
	static const char *const names[] = { "DOCKER_CONFIG", "HTTPS_PROXY",
		"NO_PROXY", "PATH", "REGISTRY_AUTH_FILE", "SSL_CERT_FILE",
		"XDG_RUNTIME_DIR", "https_proxy", "no_proxy" };
	const struct passwd *pw = getpwuid(getuid());
	struct strlist env = { 0 };

	strlist_add(&env, "HOME=%s", pw != NULL ? pw->pw_dir : folder);
	if (environment_get(caller_env, "XDG_RUNTIME_DIR") == NULL)
		strlist_add(&env, "XDG_RUNTIME_DIR=%s", folder);
	for (size_t i = 0; i < nitems(names); i++) {
		if (environment_get(caller_env, names[i]) != NULL)
			strlist_add(&env, "%s=%s", names[i],
			    environment_get(caller_env, names[i]));
	}
	return env.list;
}

/*
 * Returns the transport to put before the name, or NULL for a folder that is an
 * unpacked root already.
 */
static const char *
transport_for(const char *name)
{
	char path[PATH_MAX];
	struct stat st;

	for (size_t i = 0; i < nitems(transports); i++) {
		if (strncmp(name, transports[i], strlen(transports[i])) == 0)
			return "";
	}
	if (stat(name, &st) == -1) {
		if (name[0] == '/' || name[0] == '.' || name[0] == '\0')
			fatal("cannot use \"%s\" as the root", name);
		return "docker://";
	}
	if (!S_ISDIR(st.st_mode))
		return "oci-archive:";
	snprintf(path, sizeof(path), "%s/oci-layout", name);
	return access(path, F_OK) == 0 ? "oci:" : NULL;
}

/*
 * Deletes from the root what the layer's whiteout files name, and then those
 * files; see the OCI image specification.
 */
static void
apply_whiteouts(DIR *layer, DIR *root)
{
	struct dirent *e;

	if (unlinkat(dirfd(layer), OPAQUE, 0) == 0) {
		while ((e = dir_next(root)) != NULL)
			tree_remove(dirfd(root), e->d_name);
	}
	while ((e = dir_next(layer)) != NULL) {
		const char *name = e->d_name, *gone;

		if (strncmp(name, WHITEOUT, strlen(WHITEOUT)) != 0)
			continue;
		gone = &name[strlen(WHITEOUT)];
		if (strcmp(gone, ".") != 0 && strcmp(gone, "..") != 0)
			tree_remove(dirfd(root), gone);
		tree_remove(dirfd(layer), name);
	}
	rewinddir(layer);
}

/*
 * Moves a layer's file or folder `name` to `as` in the root. Folders are
 * merged, and anything else is replaced.
 */
static void
merge(int from, const char *name, int onto, const char *as)
{
	DIR *layer = tree_open(from, name), *root = NULL;
	struct stat st;

	if (layer == NULL || (root = tree_open(onto, as)) == NULL) {
		if (!tree_remove(onto, as) ||
		    (layer == NULL ? renameat(from, name, onto, as) :
				     mkdirat(onto, as, 0700)) == -1)
			fatal("cannot unpack the image's %s", name);
	}
	if (layer == NULL)
		return;
	if ((root == NULL && (root = tree_open(onto, as)) == NULL) ||
	    fstat(dirfd(layer), &st) == -1 ||
	    fchmod(dirfd(root), st.st_mode) == -1)
		fatal("cannot unpack the image's %s", name);
	apply_whiteouts(layer, root);
	for (struct dirent *e; (e = dir_next(layer)) != NULL;)
		merge(dirfd(layer), e->d_name, dirfd(root), e->d_name);
	closedir(layer);
	closedir(root);
}

static void
unpack(const char *folder, const char *digest, const char *root)
{
	char blob[PATH_MAX], layer[PATH_MAX];
	const char *hex;

	if (digest == NULL || strncmp(digest, DIGEST, strlen(DIGEST)) != 0 ||
	    strchr(hex = &digest[strlen(DIGEST)], '/') != NULL)
		fatalx("the image has a layer without a SHA-256 digest");
	snprintf(blob, sizeof(blob), "%s/blobs/%s", folder, hex);
	snprintf(layer, sizeof(layer), "%s/layer", folder);
	if (!tree_remove(AT_FDCWD, layer) || mkdir(layer, 0755) == -1 ||
	    !run((const char *[]){ "tar", "--extract", "--preserve-permissions",
		     "--delay-directory-restore", "--anchored",
		     "--exclude=dev/*", "--exclude=./dev/*", "--file", blob,
		     "--directory", layer, NULL },
		(char *[]){ (char *)"PATH=" STANDARD_PATH, NULL }))
		fatalx("cannot unpack the image's layer %s", hex);
	merge(AT_FDCWD, layer, AT_FDCWD, root);
}

/* Copies the image to FOLDER/blobs, and unpacks its layers in `root`. */
static void
fetch(const char *transport, const char *name, const char *folder,
    const char *root, char **caller_env)
{
	char *source, destination[PATH_MAX], path[PATH_MAX];
	json_t *manifest, *layer;
	size_t i;

	if (asprintf(&source, "%s%s", transport, name) == -1)
		fatal("asprintf");
	snprintf(destination, sizeof(destination), "dir:%s/blobs", folder);
	if (mkdir(folder, 0700) == -1 ||
	    !run((const char *[]){ "skopeo", "--tmpdir", folder, "copy",
		     "--quiet", "--", source, destination, NULL },
		skopeo_environment(caller_env, folder)))
		fatalx("cannot fetch the image %s; the job's policy must "
		       "allow its registry",
		    name);
	free(source);
	snprintf(path, sizeof(path), "%s/blobs/manifest.json", folder);
	manifest = json_load_file(path, 0, NULL);
	json_array_foreach(json_object_get(manifest, "layers"), i, layer)
		unpack(folder,
		    json_string_value(json_object_get(layer, "digest")), root);
	json_decref(manifest);
}

void
image_prepare(const char *name, const char *folder, char **caller_env,
    struct mount_table *mounts)
{
	const char *transport = transport_for(name);
	char root[PATH_MAX], real[PATH_MAX];

	snprintf(root, sizeof(root), "%s/root", folder);
	if (transport != NULL)
		fetch(transport, name, folder, root, caller_env);
	if (realpath(transport != NULL ? root : name, real) == NULL ||
	    snprintf(mounts->root, sizeof(mounts->root), "%s", real) >=
		(int)sizeof(mounts->root))
		fatal("the image %s has no root", name);
}
