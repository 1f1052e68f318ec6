#ifndef LOCKDOWN_DNS_H
#define LOCKDOWN_DNS_H

#include "common/address.h"

/* Where dnsd listens. main.c sets it before any stage is applied. */
extern struct address stub_address;

#endif
