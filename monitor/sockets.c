/*
 * The sockets that only root can open. We keep them, so that a role that is
 * started again finds its queries waiting, and the table its owner.
 */
#include <sys/mman.h>

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <arpa/nameser.h>
#include <bsd/stdlib.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <unistd.h>

#include "monitor/monitor.h"
#include "common/binding.h"
#include "proto/dns.h"
#include "proto/flow.h"

#define FRONT_TRIES 4

struct msg_firewall firewall = {
	.redirects = { { AF_INET, IPPROTO_UDP, 0 }, { AF_INET, IPPROTO_TCP, 0 },
	    { AF_INET6, IPPROTO_UDP, 0 }, { AF_INET6, IPPROTO_TCP, 0 } },
};

static struct {
	int fd;
	struct msg_listener msg;
} listeners[2 + nitems(firewall.redirects)];
static size_t nlisteners;
static int bindings_writable = -1, bindings_read_only = -1;
static int netlinks[NETLINK_USES] = { [0 ... NETLINK_USES - 1] = -1 };

static void
set_option(int fd, int level, int name, int value)
{
	if (setsockopt(fd, level, name, &value, sizeof(value)) == -1)
		fatal("cannot set socket option %d of level %d", name, level);
}

/* Returns the port, or 0 with errno set. */
static uint16_t
listen_on(const struct address *address, uint16_t port, uint8_t protocol)
{
	bool tcp = protocol == IPPROTO_TCP, six = address->family == AF_INET6;
	union sockaddress name;
	socklen_t len = address_to_socket(address, port, &name);
	int fd = socket(address->family,
	    (tcp ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd == -1)
		return 0;
	if (six)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 1);
	if (tcp) {
		set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
		set_option(fd, SOL_SOCKET, SO_SNDBUFFORCE, 128 << 10);
	} else {
		set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, 2 << 20);
	}
	if (self.plan->scope == SCOPE_COMMAND)
		set_option(fd, SOL_SOCKET, SO_MARK, MARK_LISTENER);
	if (!tcp && !address_is_loopback(address))
		set_option(fd, six ? IPPROTO_IPV6 : IPPROTO_IP,
		    six ? IPV6_RECVPKTINFO : IP_PKTINFO, 1);
	/* To a machine's guard, a new listener of root's would be drift. */
	if (fchown(fd, ROLE_UID(ROLE_DNSD), -1) == -1 ||
	    bind(fd, &name.sa, len) == -1 ||
	    (tcp && listen(fd, SOMAXCONN) == -1) ||
	    getsockname(fd, &name.sa, &len) == -1) {
		close(fd);
		return 0;
	}
	listeners[nlisteners].fd = fd;
	listeners[nlisteners++].msg.protocol = protocol;
	address_from_socket(&name, &port);
	return port;
}

/* A server on 0.0.0.0:53 leaves no front; the side doors then take it all. */
static void
open_front(void)
{
	for (int i = 0; i < FRONT_TRIES && !firewall.has_stub_port; i++) {
		firewall.stub = (struct address){ AF_INET,
			{ 127, 80, arc4random_uniform(256),
			    1 + arc4random_uniform(254) } };
		firewall.has_stub_port = listen_on(&firewall.stub,
					     NS_DEFAULTPORT, IPPROTO_UDP) &&
		    listen_on(&firewall.stub, NS_DEFAULTPORT, IPPROTO_TCP);
		if (!firewall.has_stub_port && nlisteners > 0)
			close(listeners[--nlisteners].fd);
	}
}

/* A container's DNS is diverted to its bridge's address, whichever that is. */
static void
open_sides(void)
{
	for (size_t i = 0; i < nitems(firewall.redirects); i++) {
		struct redirect_port *side = &firewall.redirects[i];
		struct address address = { .family = side->family };

		if (self.plan->scope == SCOPE_COMMAND)
			address = address_loopback(side->family);
		side->port = listen_on(&address, 0, side->protocol);
		if (side->port == 0 && side->family == AF_INET)
			fatal(
			    "cannot listen for DNS; is the loopback interface "
			    "up?");
	}
}

static int
open_netlink(int protocol, uint32_t *port_id)
{
	struct sockaddr_nl name = { .nl_family = AF_NETLINK };
	socklen_t len = sizeof(name);
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol);

	if (fd == -1 || bind(fd, (struct sockaddr *)&name, len) == -1 ||
	    getsockname(fd, (struct sockaddr *)&name, &len) == -1)
		fatal("cannot open netlink family %d; see picket check-support",
		    protocol);
	/* A transaction goes in one piece, and may hold every grant. */
	set_option(fd, SOL_SOCKET, SO_SNDBUFFORCE, 32 << 20);
	set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, 4 << 20);
	set_option(fd, SOL_NETLINK, NETLINK_CAP_ACK, 1);
	if (port_id != NULL)
		*port_id = name.nl_pid;
	return fd;
}

/*
 * fwd writes the bindings, and trusts them. flowd parses the job's bytes, so it
 * gets the memfd reopened read-only, which it cannot map writable. The seals
 * keep both mappings from raising SIGBUS.
 */
static void
open_bindings(void)
{
	int fd = memfd_create("bindings", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (fd == -1 || ftruncate(fd, sizeof(struct bindings)) == -1 ||
	    fcntl(fd, F_ADD_SEALS, seals) == -1 ||
	    (bindings_read_only = open(path, O_RDONLY | O_CLOEXEC)) == -1)
		fatal("cannot make room for the name check");
	bindings_writable = fd;
}

static void
open_name_check(void)
{
	netlinks[NETLINK_USE_FLOW] = open_netlink(NETLINK_NETFILTER, NULL);
	set_option(netlinks[NETLINK_USE_FLOW], SOL_SOCKET, SO_RCVBUFFORCE,
	    32 << 20);
	open_bindings();
}

void
sockets_open(void)
{
	netlinks[NETLINK_USE_TABLE] = open_netlink(NETLINK_NETFILTER,
	    &firewall.port_id);
	netlinks[NETLINK_USE_LOG] = open_netlink(NETLINK_NETFILTER, NULL);
	netlinks[NETLINK_USE_DIAG] = open_netlink(NETLINK_SOCK_DIAG, NULL);
	netlinks[NETLINK_USE_WATCH] = open_netlink(NETLINK_NETFILTER, NULL);
	if (self.plan->scope == SCOPE_MACHINE)
		netlinks[NETLINK_USE_ROUTE] = open_netlink(NETLINK_ROUTE, NULL);
	if (self.plan->name_check)
		open_name_check();
	open_front();
	open_sides();
}

static void
give_netlinks(void)
{
	for (uint32_t use = 0; use < NETLINK_USES; use++) {
		if (netlinks[use] == -1)
			continue;
		chan_send_copy(role_chan(ROLE_FWD), MSG_NETLINK,
		    &(struct msg_netlink){ use }, sizeof(struct msg_netlink),
		    netlinks[use]);
		/* On a machine these serve the survey, which is taken once. */
		if (guard == &machine_guard &&
		    (use == NETLINK_USE_DIAG || use == NETLINK_USE_ROUTE)) {
			close(netlinks[use]);
			netlinks[use] = -1;
		}
	}
	/* This one must close when fwd dies. */
	chan_send_fd(role_chan(ROLE_FWD), MSG_NETLINK,
	    &(struct msg_netlink){ NETLINK_USE_HOLD },
	    sizeof(struct msg_netlink), open_netlink(NETLINK_NETFILTER, NULL));
	chan_send(role_chan(ROLE_FWD), MSG_FIREWALL, &firewall,
	    sizeof(firewall));
}

void
sockets_give(enum role role)
{
	if (role == ROLE_FWD)
		give_netlinks();
	if (self.plan->name_check && (role == ROLE_FWD || role == ROLE_FLOWD))
		chan_send_copy(role_chan(role), MSG_BINDINGS, NULL, 0,
		    role == ROLE_FWD ? bindings_writable : bindings_read_only);
	for (size_t i = 0; role == ROLE_DNSD && i < nlisteners; i++)
		chan_send_copy(role_chan(role), MSG_LISTENER, &listeners[i].msg,
		    sizeof(listeners[i].msg), listeners[i].fd);
}
