#ifndef MONITOR_MONITOR_H
#define MONITOR_MONITOR_H

#include <sys/types.h>

#include "proto/event.h"
#include "proto/firewall.h"
#include "common/role.h"

/* What guarding a command and guarding a machine do differently. */
struct guard {
	/* Calls roles_start(), now or later. */
	void (*start)(char **command);
	void (*roles_ready)(void);
	/* True if the role is to be started again. */
	bool (*role_died)(enum role);
	void (*signalled)(int signo);
	/* A child other than a role. */
	void (*reaped)(pid_t, int status);
	/* Gives a role what else it needs, at each of its starts. */
	void (*equip)(enum role);
	void (*report_written)(void);
	/* After roles_stop(). `clean` if they all did as told. Exits. */
	void (*roles_stopped)(bool clean);
};

extern const struct guard *guard, command_guard, machine_guard;

/* roles.c */
/* The resolver is born in `cgroup`, unless that is -1. */
void roles_start(int cgroup);
/* A command does not wait for this one. */
void roles_start_probe(void);
/* With `undo`, fwd deletes the table first. */
void roles_stop(bool undo);
/* For an exit that cannot wait for the loop: has fwd delete the table now. */
void roles_abandon(void);
bool roles_reaped(pid_t, int status);
void roles_announce(const struct msg_controls *);
/* NULL while the role is down. */
struct chan *role_chan(enum role);
/* Gives a role, and the peer on that channel, a channel to each other. */
void role_connect(enum role, enum role peer, struct chan *);
/* Logs a finding, and has it put in the report. */
void report_critical(const char *code, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* Handlers for any child's table; the channel's argument starts with a name. */
bool child_on_log(const struct message *);
bool child_on_finding(const struct message *);

/* sockets.c */
extern struct msg_firewall firewall;

void sockets_open(void);
void sockets_give(enum role);

/* lockdown.c */
/* Starts picket-lockdown, and the roles once it has found the machine fit. */
void lockdown_check(void (*on_failure)(void));
/* Ends in roles_announce(). */
void lockdown_lock(void);
void lockdown_commit(void);
/* Returns when all is undone. */
void lockdown_undo(void);
void lockdown_equip_probe(void);

/* notify.c */
/* Tells systemd, if it asked, and from then on feeds its watchdog. */
void notify_ready(void);

/* cgroup.c */
/* Kills and removes the cgroups of commands whose Picket is gone. */
void cgroups_sweep(void);
bool cgroup_is_gone(uint64_t token);
/* Makes the command's cgroup, locked until we exit. Notes it in `firewall`. */
int cgroup_create(void);
/* Kills all that is in it. False if something has not died in time. */
bool cgroup_empty(int fd);

#endif
