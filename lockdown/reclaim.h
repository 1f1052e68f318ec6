/*
 * Giving a path back to root. The changes are made on disk, so they outlast a
 * reboot, but a failed start undoes them. The log and the report name each one.
 */
#ifndef LOCKDOWN_RECLAIM_H
#define LOCKDOWN_RECLAIM_H

/* Makes root the owner if the job is. It does not follow a symbolic link. */
void reclaim_owner(const char *path);
/* The same, and the job also loses any right to write there. */
void reclaim(const char *path);
/*
 * For a directory in which the job may go on making files of its own. It keeps
 * write access through its group, and the sticky bit protects root's entries.
 */
void reclaim_and_share(const char *path);

#endif
