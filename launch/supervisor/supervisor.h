/*
 * Holding the command to the file and command rules of a .fence policy.
 *
 * Landlock is granted only what the policy allows outright, for good. Where
 * that is less than the policy allows, a seccomp filter traps the call, and the
 * warden, the command's parent, judges the real path and makes the call itself.
 * A file call that the warden lets go on still meets Landlock, so changing its
 * arguments meanwhile gains nothing.
 *
 * All of this runs as the job's user, without privilege.
 */
#ifndef LAUNCH_SUPERVISOR_SUPERVISOR_H
#define LAUNCH_SUPERVISOR_SUPERVISOR_H

#include <dirent.h>
#include <linux/seccomp.h>

#include "common/policy/fence_bind.h"
#include "common/path_handle.h"
#include "launch/launch.h"

/* From Linux 6.6: the caller and we hand one processor back and forth. */
#define NOTIF_SET_FLAGS	   SECCOMP_IOW(4, uint64_t)
#define NOTIF_SYNC_WAKE_UP 1UL

/* The kinds of call, by what the filter must trap for them. */
enum duty {
	DUTY_READ = 1 << LIST_READ,	/* open */
	DUTY_WRITE = 1 << LIST_WRITE,	/* open, create */
	DUTY_DELETE = 1 << LIST_DELETE, /* unlink */
	DUTY_MOVE = 1 << 3,		/* rename, link, rmdir */
	DUTY_TRUNCATE = 1 << 4,
	DUTY_ATTRIBUTE = 1 << 5, /* Landlock never has these */
	DUTY_EXECUTE = 1 << 6,
	DUTY_ALL = (1 << 7) - 1,
};

extern struct supervisor {
	struct fence *fence;
	bool old_landlock; /* before its third version, it allows truncation */
	int ruleset;	   /* -1 in audit mode */
	int listener;
	unsigned decides; /* duties on which the warden has the last word */
	unsigned traps;	  /* those, and the ones that it only reports on */
} supervisor;

/* Besides an errno, or zero for a call that is done, a handler returns: */
enum {
	TRAP_GO_ON = -1,    /* the kernel is to make the call */
	TRAP_ANSWERED = -2, /* the caller has its result */
};

struct trap;

/* Arguments are counted from 1, so that 0 says that the call has none such. */
struct call {
	const char *name;
	int (*handle)(struct trap *);
	uint8_t duty;
	struct {
		uint8_t folder;
		uint8_t path;
	} at[2];
	uint8_t flags;
	uint8_t value;	/* the first of those that are left */
	int implied;	/* flags that go without saying */
	int known;	/* if not zero, any other flag is EINVAL */
	bool short_ids; /* in a 32-bit program */
	void (*filter)(const struct call *); /* if it looks at arguments */
	int number; /* for a call that is newer than libseccomp */
};

/* A call that waits for us. */
struct trap {
	struct seccomp_notif notif;
	const struct call *call;
	bool narrow;  /* from a 32-bit program */
	bool decides; /* if not, the handler only judges, and acts on nothing */
};

#define EXISTS(o)    ((o)->object != -1)
#define IS_FOLDER(o) S_ISDIR((o)->st.st_mode)

/* main.c */
/* Ends the start, with errno's text. */
_Noreturn void supervisor_unable(const char *what);

/* rights.c */
/* Makes the ruleset, and adds the duties that Landlock cannot take. */
void rights_build(void);
/* Is all of that tree allowed, whatever is put in it? */
bool rights_cover(enum fence_list, const char *real);

/* held.c */
void held_note(enum fence_list, const char *real);
/* Is it allowed by each of those lists, and does Landlock know that? */
bool held_for(unsigned lists, const char *real);
/* That folder is going, and Landlock's rights go with it. */
void held_forget(const char *real);

/* folder.c */
DIR *folder_open(int parent, const char *name);
/* Leaves out "." and "..", and always knows the type. */
const struct dirent *folder_next(DIR *);
bool folder_append(char path[PATH_MAX], const char *name);
/* Cuts off the last name. False at the root. */
bool folder_up(char *path);

/* calls.c */
/* Traps this process's calls. Returns the listener. */
int calls_trap(void);
bool calls_identify(struct trap *);

/* trap.c */
uint64_t trap_arg(const struct trap *, unsigned place);
int trap_flags(const struct trap *);
/* By AT_SYMLINK_NOFOLLOW. */
enum last_link trap_last_link(const struct trap *);
int trap_folder(const struct trap *, unsigned which);
bool trap_copy(const struct trap *, uint64_t address, void *, size_t);
/* These return 0 or an errno. */
int trap_string(const struct trap *, uint64_t address, char *, size_t);
/* The real path behind a descriptor or AT_FDCWD. */
int trap_descriptor(const struct trap *, int fd, char real[PATH_MAX]);
int trap_absolute(const struct trap *, int folder, const char *path,
    char whole[PATH_MAX]);
/* Resolves and pins the call's first or second path. */
int trap_object(const struct trap *, unsigned which, enum last_link,
    struct path_handle *);
int trap_pin(const struct trap *, const char *whole, enum last_link,
    struct path_handle *);
/* The result of a call that Landlock can judge, if one of those fails. */
int trap_unreached(int error);
/* If not, the caller has died, and its number may be another's. */
bool trap_waits(const struct trap *);
/* Makes the caller's umask ours. */
void trap_take_umask(const struct trap *);
void trap_answer(const struct trap *, int result);
/* Answers with the descriptor, or with errno for -1, and closes ours. */
int trap_give(const struct trap *, int fd, int flags);

/* verdict.c */
enum effect verdict_effect(enum fence_list, const char *real);
/* Asks if need be, and reports a denial. `detail` may add to the question. */
bool verdict_permits(enum fence_list, const char *real, const char *detail);
/* The kernel reads a program itself, so only a plain allow will do. */
bool verdict_lets_load(const char *real);

/* files.c, move.c, attribute.c, execute.c */
int handle_open(struct trap *), handle_openat2(struct trap *),
    handle_truncate(struct trap *), handle_mkdir(struct trap *),
    handle_mknod(struct trap *), handle_symlink(struct trap *);
int handle_remove(struct trap *), handle_rename(struct trap *),
    handle_link(struct trap *);
int handle_chmod(struct trap *), handle_chown(struct trap *),
    handle_harmless(struct trap *), handle_setxattr(struct trap *),
    handle_removexattr(struct trap *);
int handle_execute(struct trap *);

#endif
