#include <arpa/nameser.h>
#include <errno.h>
#include <linux/rtnetlink.h>

#include "common/log.h"
#include "common/netlink.h"
#include "common/role.h"
#include "common/sockdiag.h"
#include "fwd/mark.h"
#include "fwd/snapshot.h"

struct collector {
	struct snapshot *snapshot;
	bool connections; /* or else listeners */
};

static void
add_socket(struct snapshot *snapshot, const struct existing_socket *existing)
{
	/* Audit mode passes the packets of an unlisted socket too. */
	if (snapshot->nsockets == SNAPSHOT_SOCKETS_MAX &&
	    self.plan->mode == MODE_AUDIT)
		return;
	if (snapshot->nsockets == SNAPSHOT_SOCKETS_MAX)
		fatalx("this machine has over %d open sockets; close some, or "
		       "start Picket earlier",
		    SNAPSHOT_SOCKETS_MAX);
	snapshot->sockets[snapshot->nsockets++] = *existing;
}

/*
 * Returns true for a DNS flow. These are left out of the snapshot, because the
 * job could use one to bypass dnsd.
 */
static bool
carries_dns(const struct existing_socket *existing, const struct plan *plan)
{
	for (size_t i = 0; i < plan->dns.nupstreams; i++) {
		if (existing->remote_port == DNS_OVER_TLS_PORT &&
		    address_compare(&existing->address,
			&plan->dns.upstreams[i]) == 0)
			return true;
	}
	return existing->remote_port == NS_DEFAULTPORT;
}

static void
note_socket(const struct sockdiag_socket *found, void *arg)
{
	static const struct address any6 = { .family = AF_INET6 };
	const struct collector *collector = arg;
	const struct five_tuple *tuple = &found->tuple;
	struct existing_socket existing = { .protocol = tuple->protocol,
		.local_port = tuple->source_port,
		.remote_port = tuple->port };

	existing.address = address_unmapped(
	    tuple->port != 0 ? &tuple->destination : &tuple->source);
	if ((existing.remote_port != 0) != collector->connections ||
	    existing.local_port == 0 ||
	    address_is_loopback(&existing.address) ||
	    carries_dns(&existing, self.plan))
		return;
	add_socket(collector->snapshot, &existing);
	if (found->dual_stack &&
	    address_compare(&existing.address, &any6) == 0) {
		existing.address.family = AF_INET;
		add_socket(collector->snapshot, &existing);
	}
}

static void
add_sockets(struct snapshot *snapshot, int fd, bool connections)
{
	struct sockdiag_filter udp = { .protocol = IPPROTO_UDP,
		.states = ~(1U << TCP_TIME_WAIT) };
	/*
	 * Skip a TCP socket that is bound but not listening, because the job
	 * could make it listen later.
	 */
	struct sockdiag_filter tcp = { .protocol = IPPROTO_TCP,
		.states = udp.states & DIAG_TCP_STATES & ~(1U << TCP_CLOSE) };
	struct collector collector = { snapshot, connections };

	if ((errno = sockdiag_dump(fd, &udp, note_socket, &collector)) != 0 ||
	    (errno = sockdiag_dump(fd, &tcp, note_socket, &collector)) != 0)
		fatal("cannot list the machine's sockets");
}

static bool
link_kind_is(const struct nlmsghdr *link, const char *kind)
{
	return netlink_is_text(netlink_find_in(netlink_find(link,
						   sizeof(struct ifinfomsg),
						   IFLA_LINKINFO),
				   IFLA_INFO_KIND),
	    kind);
}

static bool
is_link_index(const struct nlattr *attr, uint32_t index)
{
	uint32_t found;

	return netlink_get(attr, &found, sizeof(found)) && found == index;
}

static bool
has_outside_port(uint32_t bridge, const struct nlbuf *links)
{
	NLBUF_FOREACH(nlh, links) {
		if (nlh->nlmsg_type == RTM_NEWLINK &&
		    is_link_index(netlink_find(nlh, sizeof(struct ifinfomsg),
				      IFLA_MASTER),
			bridge) &&
		    !link_kind_is(nlh, "veth") && !link_kind_is(nlh, "tun") &&
		    !link_kind_is(nlh, "dummy"))
			return true;
	}
	return false;
}

static bool
has_gateway(uint32_t bridge, const struct nlbuf *routes)
{
	NLBUF_FOREACH(nlh, routes) {
		const struct rtmsg *route = mnl_nlmsg_get_payload(nlh);
		size_t header = sizeof(*route);

		if (nlh->nlmsg_type == RTM_NEWROUTE &&
		    is_link_index(netlink_find(nlh, header, RTA_OIF), bridge) &&
		    (route->rtm_dst_len == 0 ||
			netlink_find(nlh, header, RTA_GATEWAY) != NULL ||
			netlink_find(nlh, header, RTA_VIA) != NULL))
			return true;
	}
	return false;
}

static void
add_uplinks(struct snapshot *snapshot, int fd)
{
	struct nlbuf links = { 0 }, routes = { 0 };
	struct ifinfomsg all_links = { 0 };
	struct rtmsg all_routes = { 0 };

	if ((errno = netlink_dump(fd, RTM_GETLINK, &all_links,
		 sizeof(all_links), &links)) != 0 ||
	    (errno = netlink_dump(fd, RTM_GETROUTE, &all_routes,
		 sizeof(all_routes), &routes)) != 0)
		fatal("cannot list the machine's links and routes");
	NLBUF_FOREACH(nlh, &links) {
		const struct ifinfomsg *link = mnl_nlmsg_get_payload(nlh);

		if (nlh->nlmsg_type != RTM_NEWLINK ||
		    !link_kind_is(nlh, "bridge") ||
		    !(has_outside_port(link->ifi_index, &links) ||
			has_gateway(link->ifi_index, &routes)))
			continue;
		if (snapshot->nuplinks == UPLINKS_MAX &&
		    self.plan->mode == MODE_AUDIT)
			break;
		if (snapshot->nuplinks == UPLINKS_MAX)
			fatalx("over %d bridges lead to other machines",
			    UPLINKS_MAX);
		snapshot->uplinks[snapshot->nuplinks++] = link->ifi_index;
	}
	nlbuf_free(&links);
	nlbuf_free(&routes);
}

void
snapshot_begin(struct snapshot *snapshot, int diag, int route)
{
	snapshot->has_connections = false;
	snapshot->nuplinks = snapshot->nsockets = 0;
	add_uplinks(snapshot, route);
	add_sockets(snapshot, diag, false);
}

/*
 * A container's sockets are in another network namespace, so only conntrack
 * shows its connections. Entries may be stale, so too many are no error.
 */
static void
note_masqueraded(const struct five_tuple *tuple, void *arg)
{
	struct collector *collector = arg;

	if (collector->snapshot->nsockets < SNAPSHOT_SOCKETS_MAX)
		note_socket(&(struct sockdiag_socket){ .tuple = *tuple }, arg);
}

void
snapshot_add_connections(struct snapshot *snapshot, int diag)
{
	add_sockets(snapshot, diag, true);
	errno = mark_list_masqueraded(note_masqueraded,
	    &(struct collector){ snapshot, true });
	if (errno != 0)
		log_warn("cannot list the open connections of containers");
	snapshot->has_connections = true;
}
