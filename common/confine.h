/* Giving up privilege. Any failure here is fatal. */
#ifndef COMMON_CONFINE_H
#define COMMON_CONFINE_H

#include <sys/types.h>

#include <seccomp.h>

#include "common/util.h"

#define CAP_BIT(cap) (UINT64_C(1) << (cap))

struct identity {
	uid_t uid;
	gid_t gid;
	uid_t
	    file_uid; /* if not 0, for opening files; needs a capability kept */
	const gid_t *groups;
	size_t ngroups;
	uint64_t capabilities; /* to keep, as CAP_BIT()s */
	/* Without it, a program with file capabilities would not even start. */
	bool keep_bounding_set;
};

/* Takes this identity for good, sets no_new_privs, and reads it all back. */
void drop_privileges(const struct identity *);

/* A system call that a role may make. */
struct permit {
	int syscall;	/* SCMP_SYS(name) */
	int error;	/* if set, the call only fails with this errno */
	unsigned nargs; /* all of these comparisons must hold */
	struct scmp_arg_cmp args[2];
};

/* clang-format off */
#define PERMIT(name)		 { .syscall = SCMP_SYS(name) }
#define PERMIT_IF(name, ...)	 { SCMP_SYS(name), 0, 1, { __VA_ARGS__ } }
#define PERMIT_FAIL(name, errnum) { .syscall = SCMP_SYS(name), .error = (errnum) }
/* clang-format on */

void confine_add_permits(scmp_filter_ctx, const struct permit *, size_t);
/* Loads the filter and frees it. */
void confine_load(scmp_filter_ctx);

/* For a role that the job waits for. It is the least that the kernel takes. */
#define SLICE_URGENT_US 100

struct confinement {
	uid_t uid; /* and the gid */
	uid_t file_uid;
	int jail; /* the directory to chroot to, or -1 */
	uint64_t capabilities;
	unsigned max_files;
	size_t max_memory;
	/* Since Linux 6.12, the shorter slice runs first. 0 leaves it alone. */
	unsigned slice_us;
	/* Beyond those of an event loop with channels. Any other call kills. */
	const struct permit *permits;
	size_t npermits;
};

/* Chroot, rlimits, identity and seccomp, in that order. */
void confine(const struct confinement *);

#endif
