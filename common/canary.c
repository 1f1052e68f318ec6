#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/canary.h"
#include "common/role.h"
#include "proto/event.h"
#include "proto/firewall.h"

void
canary_check(const struct address *stub)
{
	union sockaddress canary;
	socklen_t len = address_to_socket(stub, CANARY_PORT, &canary);
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (sendto(fd, "", 0, 0, &canary.sa, len) != -1 || errno != EPERM) {
		finding_send(self.monitor, true, CONTROL_NETWORK,
		    "network_unverified",
		    "the firewall does not apply to the command's cgroup; Picket "
		    "needs the root of its own cgroup namespace at "
		    "/sys/fs/cgroup, and the loopback interface up");
		exit(EXIT_PICKET);
	}
	close(fd);
}
