/*
 * Judges for flowd a name that a proxy is asked for. The proxy looks that name
 * up, so it needs what a query would: a wildcard budget, the user's reply, or
 * storage authorisation.
 */
#ifndef DNSD_TARGET_H
#define DNSD_TARGET_H

#include "proto/msg.h"

/* The handler for flowd's MSG_TARGET_ASKED. */
bool target_on_asked(const struct message *);

#endif
