#include "proto/flow.h"

bool
flow_is_checked(const struct plan *plan, uint8_t protocol, uint16_t port)
{
	return plan->name_check && protocol == IPPROTO_TCP &&
	    (port == PORT_HTTP || port == PORT_HTTPS);
}
