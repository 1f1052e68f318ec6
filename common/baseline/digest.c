/* The digests of watched paths. */
#include <sys/stat.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <string.h>
#include <unistd.h>

#include "common/baseline/baseline.h"
#include "common/path.h"

#define NAMES_MAX 4096

static void
add(SHA2_CTX *sha, uint64_t number)
{
	SHA256Update(sha, (const uint8_t *)&number, sizeof(number));
}

static bool
digest_inode(SHA2_CTX *sha, const struct watched_path *watch)
{
	struct stat st;

	if (fstatat(AT_FDCWD, watch->path, &st,
		watch->kind == WATCH_TARGET ? 0 : AT_SYMLINK_NOFOLLOW) == -1)
		return false;
	/*
	 * No call sets ctime to a chosen value, and any write or chmod moves
	 * it.
	 */
	add(sha, st.st_dev);
	add(sha, st.st_ino);
	add(sha, st.st_ctim.tv_sec);
	add(sha, st.st_ctim.tv_nsec);
	return true;
}

static bool
digest_contents(SHA2_CTX *sha, const struct watched_path *watch)
{
	int fd = open(watch->path,
	    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	uint8_t block[4096];
	struct stat st;
	ssize_t n = -1;

	if (fd == -1)
		return false;
	if (fstat(fd, &st) == 0) {
		add(sha, st.st_mode);
		add(sha, st.st_uid);
		add(sha, st.st_gid);
		errno = EFBIG;
		while (S_ISREG(st.st_mode) && st.st_size <= WATCHED_FILE_MAX &&
		    (n = read(fd, block, sizeof(block))) > 0)
			SHA256Update(sha, block, n);
	}
	close(fd);
	return n == 0;
}

/*
 * XORs the digests of the names, so that their order does not matter and an
 * empty directory has the digest of a missing one.
 */
static bool
digest_names(uint8_t digest[DIGEST_SIZE], const struct watched_path *watch)
{
	DIR *dir = opendir(watch->path);
	const struct dirent *entry;
	uint8_t one[DIGEST_SIZE];
	size_t count = 0;
	SHA2_CTX sha;

	if (dir == NULL)
		return false;
	while ((entry = dir_next(dir)) != NULL && count++ < NAMES_MAX) {
		SHA256Init(&sha);
		SHA256Update(&sha, (const uint8_t *)entry->d_name,
		    strlen(entry->d_name));
		SHA256Final(one, &sha);
		for (size_t i = 0; i < DIGEST_SIZE; i++)
			digest[i] ^= one[i];
	}
	closedir(dir);
	errno = E2BIG;
	return entry == NULL;
}

bool
watched_path_digest(const struct watched_path *watch,
    uint8_t digest[DIGEST_SIZE])
{
	SHA2_CTX sha;
	bool seen;

	memset(digest, 0, DIGEST_SIZE);
	if (watch->kind == WATCH_NAMES)
		return digest_names(digest, watch) || errno == ENOENT;
	SHA256Init(&sha);
	seen = watch->kind == WATCH_CONTENTS ? digest_contents(&sha, watch) :
					       digest_inode(&sha, watch);
	if (seen)
		SHA256Final(digest, &sha);
	return seen || errno == ENOENT;
}
