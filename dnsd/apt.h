/*
 * apt asks for a host's SRV record, connects to its target, and sends the
 * host's own name there. The target is usually a CNAME alias of the host, and
 * is allowed only once an answer for the host has shown that. So we look up the
 * host's addresses before we answer the SRV question.
 */
#ifndef DNSD_APT_H
#define DNSD_APT_H

#include "dnsd/request.h"

/* Returns true, and takes the request over, if it is such an SRV question. */
bool apt_serve(const struct request *, uint64_t now);

#endif
