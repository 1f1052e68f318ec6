/*
 * picket-lockdown. Here a failure is fatal, and exiting undoes the steps that
 * were begun. So only what undoes a step returns its errors.
 */
#ifndef LOCKDOWN_LOCKDOWN_H
#define LOCKDOWN_LOCKDOWN_H

#include <sys/stat.h>

#include <limits.h>

#include "common/uidswap.h"
#include "common/proc.h"
#include "common/baseline/baseline.h"
#include "proto/lockdown.h"
#include "common/role.h"

/* For any one wait or scan. */
#define HOST_PATIENCE_MS 15000
#define HOST_POLL_US	 2000

/* Each function is optional. */
struct step {
	const char *name;
	void (*check)(void); /* changes nothing */
	void (*apply)(void);
	void (*verify)(void);
	/*
	 * Undoes as much as was applied, and makes sure of it. The step's
	 * mounts and files are gone by then; see change.c.
	 */
	bool (*undo)(void);
};

extern const struct step step_dns, step_processes, step_sudo, step_containers,
    step_places, step_protect, step_search, step_sockets, step_sandbox;

/* main.c */
extern struct job {
	struct account account;
	gid_t *groups;
	size_t ngroups;
	char name[LOGIN_NAME_MAX];
	bool has_account;
	bool keeps_sudo;
	bool keeps_containers;
} job;
extern bool has_systemd;

/* Tried as the job, so that groups, ACLs and read-only mounts all count. */
bool job_can_write(const char *path);
/* snprintf(3) into PATH_MAX bytes. Returns `path`. */
char *path_format(char *path, const char *, ...) PRINTF_LIKE(2, 3);

/* baseline.c */
void baseline_pin(enum drift, enum pin_kind, const char *path);
/* Pins the mounts and root's listeners too, and returns a sealed memfd. */
int baseline_seal(void);

/* change.c: each change to mounts or files, and how to take it back. */
void change_mkdir(const char *path);
void change_write(const char *path, mode_t, const char *text);
void change_make_sticky(const char *path, mode_t now);
void change_symlink(const char *target, const char *path);
void change_bind(const char *source, const char *path, bool writable,
    enum drift);
/* Covers a file with a read-only one that holds the text. */
void change_cover(const char *path, mode_t, const char *text, enum drift);
/* What it means if the mount with this id goes. */
enum drift change_drift(uint64_t mount);
size_t change_count(void);
/* Takes changes back, the last first, until `count` are left. */
bool change_undo(size_t count);

/* dns.c: where dnsd listens. */
extern struct address dns_front;

/* places.c: whether the job can write that file or folder, or make it so. */
bool job_can_change(const char *path);

/* way.c */
typedef void way_fn(const char *path, const char *parent, const struct stat *);
/* For each folder and link on the way, from the root down, and for its end. */
void way_walk(const char *absolute, way_fn *);

/* program.c */
#define OUTPUT_MAX 65536

struct program {
	const char *name; /* NULL if the machine has none */
	char path[PATH_MAX];
	int fd;
	struct stat identity;
};

/* Fatal if a job that loses sudo can change what that path leads to. */
void trust_path(const char *path);
void program_open(struct program *, const char *name);
/* Runs it as root or as the job, and returns its exit status. */
int program_run(const struct program *, bool as_job, const char *const args[],
    char output[OUTPUT_MAX]);

/* processes.c */
struct process {
	pid_t pid;
	struct proc_status status;
	bool is_launch;
};

/* Reads /proc afresh. */
const struct process *processes_scan(size_t *count);
const struct process *process_parent(const struct process *);
/* As its real, effective or saved id. */
bool process_has_uid(const struct process *, uid_t);
/* Whether a line or a NUL-ended string of /proc/PID/FILE matches. */
bool process_file_has(const struct process *, const char *file,
    const char *pattern);

/* units.c: each says why it failed. */
struct sd_bus *system_bus(void);
/* Fatal if any call has failed, so that no failure passes for a "no". */
void units_insist(void);
/* Whether a property matches an extended shell pattern. */
bool unit_is(const char *unit, const char *name, const char *pattern);
/* It has started, or is starting. */
bool unit_runs(const char *unit);
pid_t unit_main_pid(const char *unit);
/* Queues a job: `method` is StartUnit, StopUnit or TryRestartUnit. */
bool unit_request(const char *method, const char *unit);
/* Waits until the unit has no job. */
bool unit_wait(const char *unit);
/* Has systemd read its files again, if any were said to have changed. */
void units_changed(void);
bool units_reload(void);

#endif
