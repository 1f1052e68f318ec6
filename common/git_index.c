#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cursor.h"
#include "common/git_index.h"
#include "common/path.h"

#define SIGNATURE      0x44495243 /* "DIRC" */
#define LINK_EXTENSION 0x6c696e6b /* "link" */
#define BEFORE_MODE    24	  /* the times, the device and the inode */
#define AFTER_MODE     12	  /* the owner, the group and the size */
#define FLAG_EXTENDED  0x4000
#define FLAG_LENGTH    0x0fff
#define SHA1_SIZE      20
#define SHA256_SIZE    32
#define INDEX_MAX      (1 << 30)

struct parser {
	struct cursor in;
	size_t hash_size;
	uint32_t version;
	uint32_t mode;
	size_t top_len; /* of the work tree's path and a slash, in `path` */
	size_t len;	/* of the last entry's name, which follows those */
	char path[2 * PATH_MAX];
	char shared[2 * SHA256_SIZE + 1]; /* a split index's other part */
};

/* Version 4 gives how many bytes to drop from the previous entry's name. */
static bool
drop_suffix(struct parser *p)
{
	size_t count = 0;
	uint8_t byte;

	while (count <= p->len && cursor_u8(&p->in, &byte)) {
		count = count << 7 | (byte & 0x7f);
		if (byte & 0x80) {
			count++;
		} else if (count <= p->len) {
			p->len -= count;
			return true;
		}
	}
	return false;
}

static bool
read_entry(struct parser *p)
{
	size_t start = p->in.offset;
	uint16_t flags;
	uint8_t byte;

	if (p->version < 4)
		p->len = 0;
	if (!cursor_skip(&p->in, BEFORE_MODE) ||
	    !cursor_u32(&p->in, &p->mode) ||
	    !cursor_skip(&p->in, AFTER_MODE + p->hash_size) ||
	    !cursor_u16(&p->in, &flags) ||
	    !cursor_skip(&p->in, flags & FLAG_EXTENDED ? 2 : 0) ||
	    (p->version == 4 && !drop_suffix(p)))
		return false;
	for (;; p->len++) {
		if (p->top_len + p->len == sizeof(p->path) ||
		    !cursor_u8(&p->in, &byte))
			return false;
		if ((p->path[p->top_len + p->len] = byte) == '\0')
			break;
	}
	return MIN(p->len, FLAG_LENGTH) == (flags & FLAG_LENGTH) &&
	    (p->version == 4 ||
		cursor_skip(&p->in, (start - p->in.offset) % 8));
}

static bool
read_extensions(struct parser *p)
{
	uint32_t type, size;
	struct cursor body;
	uint8_t byte;

	p->shared[0] = '\0';
	while (cursor_left(&p->in) > p->hash_size) {
		if (!cursor_u32(&p->in, &type) || !cursor_u32(&p->in, &size) ||
		    !cursor_sub(&p->in, size, &body))
			return false;
		for (size_t i = 0; type == LINK_EXTENSION && i < p->hash_size &&
		     cursor_u8(&body, &byte);
		     i++)
			snprintf(&p->shared[2 * i], 3, "%02x", byte);
	}
	return cursor_left(&p->in) == p->hash_size;
}

/* With a NULL `match`, this only checks the format. */
static enum git_result
read_entries(struct parser *p, git_match_fn *match, void *arg)
{
	uint32_t signature, count;

	p->in.offset = p->len = 0;
	if (!cursor_u32(&p->in, &signature) || signature != SIGNATURE ||
	    !cursor_u32(&p->in, &p->version) || p->version < 2 ||
	    p->version > 4 || !cursor_u32(&p->in, &count))
		return GIT_UNREADABLE;
	for (; count > 0; count--) {
		if (!read_entry(p))
			return GIT_UNREADABLE;
		if (match != NULL && p->len > 0 && S_ISREG(p->mode) &&
		    match(p->path, arg))
			return GIT_FOUND;
	}
	return read_extensions(p) ? GIT_NOT_FOUND : GIT_UNREADABLE;
}

/* An index does not name its hash function, so the size that parses is used. */
static enum git_result
search_bytes(struct parser *p, const void *data, size_t size, const char *top,
    git_match_fn *match, void *arg)
{
	p->in = cursor_over(data, size);
	p->top_len = snprintf(p->path, sizeof(p->path), "%.*s/", PATH_MAX, top);
	p->hash_size = SHA1_SIZE;
	if (read_entries(p, NULL, NULL) == GIT_UNREADABLE)
		p->hash_size = SHA256_SIZE;
	return read_entries(p, match, arg);
}

enum git_result
git_index_search(const void *data, size_t size, const char *top,
    git_match_fn *match, void *arg)
{
	struct parser p;

	return search_bytes(&p, data, size, top, match, arg);
}

/* Reads a file, but neither a FIFO nor a device that stands in its place. */
static bool
read_regular(int folder, const char *name, size_t max, char **data,
    size_t *size)
{
	struct stat st;

	if (fstatat(folder, name, &st, 0) == -1)
		return false;
	errno = EINVAL;
	return S_ISREG(st.st_mode) &&
	    read_all(openat(folder, name,
			 O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
		max, data, size);
}

/* In a linked work tree or a submodule, .git is a file with the real place. */
static int
open_git_dir(const char *top)
{
	const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
	static const char prefix[] = "gitdir: ";
	int folder = open(top[0] == '\0' ? "/" : top, flags), fd;
	size_t size;
	char *text;

	if (folder == -1)
		return -1;
	if ((fd = openat(folder, ".git", flags)) == -1 && errno == ENOTDIR &&
	    read_regular(folder, ".git", PATH_MAX, &text, &size)) {
		text[strcspn(text, "\r\n")] = '\0';
		errno = ENOENT;
		if (strncmp(text, prefix, strlen(prefix)) == 0)
			fd = openat(folder, &text[strlen(prefix)], flags);
		free(text);
	}
	close_quietly(folder);
	return fd;
}

static enum git_result
search_file(struct parser *p, int git_dir, const char *name, const char *top,
    git_match_fn *match, void *arg)
{
	enum git_result result;
	size_t size;
	char *data;

	p->shared[0] = '\0';
	if (!read_regular(git_dir, name, INDEX_MAX, &data, &size))
		return errno == ENOENT ? GIT_NOT_FOUND : GIT_UNREADABLE;
	result = search_bytes(p, data, size, top, match, arg);
	free(data);
	return result;
}

/*
 * A repository that we cannot enter is one that the job's git cannot use. A
 * file that has left a split index counts until git rewrites the shared part.
 */
static enum git_result
search_repository(const char *top, git_match_fn *match, void *arg)
{
	int git_dir = open_git_dir(top);
	enum git_result result;
	char name[NAME_MAX];
	struct parser p;

	if (git_dir == -1)
		return errno == ENOENT || errno == ENOTDIR || errno == EACCES ?
		    GIT_NOT_FOUND :
		    GIT_UNREADABLE;
	result = search_file(&p, git_dir, "index", top, match, arg);
	if (result == GIT_NOT_FOUND && p.shared[0] != '\0') {
		snprintf(name, sizeof(name), "sharedindex.%s", p.shared);
		result = search_file(&p, git_dir, name, top, match, arg);
	}
	close(git_dir);
	return result;
}

enum git_result
git_search(const char *real, git_match_fn *match, void *arg)
{
	enum git_result result;
	char top[PATH_MAX], *slash;

	snprintf(top, sizeof(top), "%s", strcmp(real, "/") == 0 ? "" : real);
	while ((result = search_repository(top, match, arg)) == GIT_NOT_FOUND &&
	    (slash = strrchr(top, '/')) != NULL)
		*slash = '\0';
	return result;
}
