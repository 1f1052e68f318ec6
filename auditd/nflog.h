/* Reading the kernel's samples of refused packets. No I/O. */
#ifndef AUDITD_NFLOG_H
#define AUDITD_NFLOG_H

#include "common/cursor.h"
#include "proto/probe.h"

enum nflog_status {
	NFLOG_SAMPLE,
	NFLOG_PASSED, /* a sample, but of a packet that the policy allows */
	NFLOG_OTHER,  /* a message, but not a sample */
	NFLOG_MALFORMED,
};

/* Takes one netlink message off the datagram. */
enum nflog_status nflog_read(struct cursor *datagram, struct five_tuple *);

#endif
