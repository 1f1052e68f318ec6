/*
 * libpicket: allow, ask or deny for files, commands and hosts, from a .fence
 * policy. See libpicket(3). No function prints or exits, and any number of
 * threads may share a loaded policy.
 */
#ifndef PICKET_H
#define PICKET_H

#include <sys/types.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct picket;

enum picket_verdict {
	PICKET_DENY,
	PICKET_ASK,
	PICKET_ALLOW
};

enum picket_action {
	PICKET_READ,
	PICKET_WRITE,
	PICKET_DELETE,
	PICKET_COMMAND,
	PICKET_HOST
};

/* A relative path starts at the policy's folder. */
struct picket_request {
	enum picket_action action;
	const char *target; /* a path, a command or a host */
	const char *folder; /* PICKET_COMMAND: where it runs */
	char *const *argv;  /* PICKET_COMMAND: filled in for the approver */
	unsigned port;	    /* PICKET_HOST: TCP; zero for 443 */
};

enum picket_status {
	PICKET_OK,
	PICKET_ERR_NAME,    /* the file's name does not end in .fence */
	PICKET_ERR_IO,	    /* see errnum */
	PICKET_ERR_PARSE,   /* see line */
	PICKET_ERR_DENIED,  /* by the policy, or by the approver */
	PICKET_ERR_APPROVAL /* the policy says ask, and there is no approver */
};

/*
 * A function fills this in only if it fails. Every function also accepts NULL.
 */
struct picket_error {
	enum picket_status status;
	int errnum;
	unsigned line; /* of the mistake or the deciding rule, or zero */
	/* The request that was refused. Its strings are in `storage`. */
	struct picket_request request;
	char message[1024]; /* one line of printable ASCII */
	char storage[2][4096];
};

/* Returns 1 to approve. `line` is that of the ask rule. */
typedef int picket_approver(const struct picket_request *, unsigned line,
    void *context);

struct picket *picket_load(const char *file, struct picket_error *);
void picket_free(struct picket *);
/*
 * Sets the function for "ask" rules. Call it before threads share the policy.
 */
void picket_set_approver(struct picket *, picket_approver *, void *context);

/* Decides a request by its text. It reads no file and calls no approver. */
enum picket_verdict picket_check(const struct picket *,
    const struct picket_request *, unsigned *line);

/* These return -1 on failure. Descriptors are close-on-exec. */
int picket_open(const struct picket *, const char *path, int flags, mode_t mode,
    struct picket_error *);
/* Reads a whole file, and appends a NUL. The caller frees the data. */
int picket_read(const struct picket *, const char *path, char **data,
    size_t *size, struct picket_error *);
int picket_write(const struct picket *, const char *path, const void *data,
    size_t size, struct picket_error *);
int picket_delete(const struct picket *, const char *path,
    struct picket_error *);
/* `stdio` is NULL, or three descriptors, with -1 for the caller's own. */
pid_t picket_execute(const struct picket *, char *const argv[],
    const char *folder, const int *stdio, struct picket_error *);
int picket_connect(const struct picket *, const char *host, unsigned port,
    struct picket_error *);

#ifdef __cplusplus
}
#endif

#endif
