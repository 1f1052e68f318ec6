/* Digests of files and folders. */
#include <sys/stat.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sha2.h>
#include <string.h>
#include <unistd.h>

#include "common/baseline/baseline.h"

#define NAMES_MAX 4096

static void
add(SHA2_CTX *sha, uint64_t number)
{
	SHA256Update(sha, (const uint8_t *)&number, sizeof(number));
}

static bool
digest_inode(SHA2_CTX *sha, const struct pin *pin)
{
	struct stat st;

	if (fstatat(AT_FDCWD, pin->path, &st,
		pin->kind == PIN_TARGET ? 0 : AT_SYMLINK_NOFOLLOW) == -1)
		return false;
	/* Nobody can set ctime, and any write or chmod moves it. */
	add(sha, st.st_dev);
	add(sha, st.st_ino);
	add(sha, st.st_ctim.tv_sec);
	add(sha, st.st_ctim.tv_nsec);
	return true;
}

static bool
digest_contents(SHA2_CTX *sha, const struct pin *pin)
{
	int fd = open(pin->path,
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
		while (S_ISREG(st.st_mode) && st.st_size <= PIN_FILE_MAX &&
		    (n = read(fd, block, sizeof(block))) > 0)
			SHA256Update(sha, block, n);
	}
	close(fd);
	return n == 0;
}

/* The order of the names is left out, and an empty folder is as none. */
static bool
digest_names(uint8_t digest[DIGEST_SIZE], const struct pin *pin)
{
	DIR *dir = opendir(pin->path);
	const struct dirent *entry;
	uint8_t one[DIGEST_SIZE];
	size_t count = 0;
	SHA2_CTX sha;

	if (dir == NULL)
		return false;
	while ((entry = readdir(dir)) != NULL && count++ < NAMES_MAX) {
		if (strcmp(entry->d_name, ".") == 0 ||
		    strcmp(entry->d_name, "..") == 0)
			continue;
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
pin_digest(const struct pin *pin, uint8_t digest[DIGEST_SIZE])
{
	SHA2_CTX sha;
	bool seen;

	memset(digest, 0, DIGEST_SIZE);
	if (pin->kind == PIN_NAMES)
		return digest_names(digest, pin) || errno == ENOENT;
	SHA256Init(&sha);
	seen = pin->kind == PIN_CONTENTS ? digest_contents(&sha, pin) :
					   digest_inode(&sha, pin);
	if (seen)
		SHA256Final(digest, &sha);
	return seen || errno == ENOENT;
}
