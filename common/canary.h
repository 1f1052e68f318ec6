#ifndef COMMON_CANARY_H
#define COMMON_CANARY_H

#include "common/address.h"

/*
 * Proves that the firewall applies to the calling process, by sending a UDP
 * packet that only Picket's table drops. Reading the table back cannot show
 * that its cgroup match sees our sockets. If the packet is not dropped, this
 * reports a critical finding and exits.
 */
void canary_check(const struct address *stub);

#endif
